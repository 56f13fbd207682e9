#include "query/syntax/condition_parser.h"

#include <catch2/catch.hpp>
#include <map>

#include "base/text/text.h"
#include "usage_error.h"

namespace logmill {
namespace {

using Strings = std::vector<std::string>;

Expression parsed(std::string_view text) {
  ParseContext context;
  return parseWholeCondition({"--where", text}, context);
}

// In prefix form, without the values that are compared with.
std::string treeOf(const Expression& expression) {
  using enum Expression::Kind;
  static const Strings kComparisons = {"has", "in", "~", "<", "<=", ">", ">="};
  static const std::map<Expression::Kind, std::string> kHeads = {
      {kCall, "call"}, {kNot, "not"}, {kAll, "and"}, {kAny, "or"}};
  if (expression.kind == kField) return expression.name;
  Strings parts = {expression.kind == kComparison
                       ? kComparisons.at(static_cast<std::size_t>(expression.comparison->kind))
                       : kHeads.at(expression.kind)};
  for (const Expression& argument : expression.arguments) parts.push_back(treeOf(argument));
  return concat("(", join(parts, " "), ")");
}

void checkTrees(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, tree] : cases) {
    CAPTURE(text);
    CHECK(treeOf(parsed(text)) == tree);
  }
}

TEST_CASE("each operator makes a comparison of its subject") {
  checkTrees({{"a", "(has a)"},
              {"a=1", "(in a)"},
              {"a!=1", "(not (in a))"},
              {"a<1", "(< a)"},
              {"a<=1", "(<= a)"},
              {"a>1", "(> a)"},
              {"a>=1", "(>= a)"},
              {"a~x", "(~ a)"},
              {"a!~x", "(not (~ a))"},
              {"a in (1,2)", "(in a)"},
              {"a not in (1,2)", "(not (in a))"},
              {"3=x", "(in c3)"},
              {"`odd name`=x", "(in odd name)"},
              {"cs(User-Agent)~x", "(~ cs(User-Agent))"},
              {"lower(host(a))=x", "(in (call (call a)))"}});
}

TEST_CASE("not binds tighter than and, and that tighter than or") {
  checkTrees({{"a or b and c", "(or (has a) (and (has b) (has c)))"},
              {"a and b or c", "(or (and (has a) (has b)) (has c))"},
              {"(a or b) and c", "(and (or (has a) (has b)) (has c))"},
              {"a and b and c", "(and (has a) (has b) (has c))"},
              {"not a=1 and b", "(and (not (in a)) (has b))"},
              {"not (a or b)", "(not (or (has a) (has b)))"},
              {"not not a", "(not (not (has a)))"},
              {"notes or order", "(or (has notes) (has order))"},
              {"a='x or y'", "(in a)"},
              {"(a~^(x|y)$) or b", "(or (~ a) (has b))"}});
}

TEST_CASE("a value is a range of numbers unless it is quoted") {
  const std::vector<std::pair<std::string, std::string>> cases = {{"a=007", "7 to 7"},
                                                                  {"a=5xx", "500 to 599"},
                                                                  {"a=40x", "400 to 409"},
                                                                  {"a>1.5kB", "1500 to 1500"},
                                                                  {"a>1KiB", "1024 to 1024"},
                                                                  {"a>250ms", "0.25 to 0.25"},
                                                                  {"a='007'", ""},
                                                                  {"a=x", ""},
                                                                  {"a in (2xx, 304)", "200 to 299, 304 to 304"}};
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    const Expression condition = parsed(text);
    Strings ranges;
    for (const Comparison::Range& range : condition.comparison->ranges) {
      ranges.push_back(concat(decimalText(range.first.value), " to ", decimalText(range.last)));
    }
    CHECK(join(ranges, ", ") == expected);
  }
}

TEST_CASE("a text keeps all but its quoting") {
  CHECK(parsed(R"(a in (x, 'y, z', "it\"s", f(1,2), '\d'))").comparison->texts ==
        TextSet{"x", "y, z", "it\"s", "f(1,2)", "\\d"});
}

TEST_CASE("the canonical text is the same for spellings of one condition, and for no others") {
  const std::vector<Strings> spellings = {{"a=1", "a == 1", "`a`=1", "((a=1))", "a in (1)"},
                                          {"a!=1", "a<>1", "not a=1", "NOT (a=1)", "a not in (1)"},
                                          {"a='1'", "a=\"1\""},
                                          {"a=2"},
                                          {"b=1"},
                                          {"a"},
                                          {"a<1"},
                                          {"a<=1"},
                                          {"a~1", "a =~ '1'"},
                                          {"a in (1,2)", "a IN ( 1 , 2 )"},
                                          {"a in (12)"},
                                          {"3=x", "c3=x"},
                                          {"lower(a)=x", "LOWER( a ) = x"},
                                          {"a or b and c", "a OR (b AND c)"},
                                          {"(a or b) and c"},
                                          {"a and b"},
                                          {"a or b"}};
  std::map<std::string, std::string> spellingOf;
  for (const Strings& same : spellings) {
    const std::string canonical = parsed(same.front()).canonical;
    CHECK(spellingOf.try_emplace(canonical, same.front()).first->second == same.front());
    for (const std::string& text : same) {
      CAPTURE(text);
      CHECK(parsed(text).canonical == canonical);
    }
  }
}

TEST_CASE("a mistake is told with a caret under it") {
  // A `^` in the text stands before the byte that the caret points at.
  const std::vector<std::pair<std::string, std::string>> cases = {{"^", "expected a field"},
                                                                  {"a=1 and ^", "expected a field"},
                                                                  {"^'a'=1", "backquotes"},
                                                                  {"a=^", "expected a value"},
                                                                  {"a=^'x", "this quote is not closed"},
                                                                  {"a^=>1", "did you mean '>='?"},
                                                                  {"a=1 ^&& b", "did you mean 'and'?"},
                                                                  {"a=1^&&b", "did you mean 'and'?"},
                                                                  {"a=1 ^|| b", "did you mean 'or'?"},
                                                                  {"a=x ^y", "needs quotes"},
                                                                  {"(a=1^", "expected 'and', 'or' or ')'"},
                                                                  {"a=1^)", "this bracket closes nothing"},
                                                                  {"a not ^b", "expected 'in'"},
                                                                  {"a in ^1,2", "a list goes in brackets"},
                                                                  {"a in (1 ^2)", "expected ',' or ')'"},
                                                                  {"a=^-", "stands for a missing value"},
                                                                  {"status=^5xxx", "is not a number or a status class"},
                                                                  {"a>^1XB", "is not a number, a size"},
                                                                  {"time>^5oon", "is not a date or a time"},
                                                                  {"ip in ^10.0.0.0/33", "is not a network"},
                                                                  {"b or ^lowr(a)=x", "unknown function 'lowr'"},
                                                                  {"^c0=x", "columns are numbered from 1"}};
  for (const auto& [marked, problem] : cases) {
    CAPTURE(marked);
    const std::size_t offset = marked.find('^');
    const std::string text = std::string(marked).erase(offset, 1);
    const std::string pointer = concat("\n  ", text, "\n  ", std::string(offset, ' '), "^");
    CHECK_THAT(usageErrorOf([&text] { parsed(text); }),
               Catch::StartsWith("--where: ") && Catch::Contains(problem) && Catch::EndsWith(pointer));
  }
}

TEST_CASE("nesting has a limit") {
  const auto nested = [](std::size_t depth) { return concat(std::string(depth, '('), "a", std::string(depth, ')')); };
  CHECK(treeOf(parsed(nested(kMaxNesting))) == "(has a)");
  CHECK_THAT(usageErrorOf([&] { parsed(nested(kMaxNesting + 1)); }), Catch::Contains("levels of nesting"));
}

}  // namespace
}  // namespace logmill

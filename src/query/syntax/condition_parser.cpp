#include "query/syntax/condition_parser.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "plan/comparison.h"
#include "query/hints.h"
#include "query/syntax/comparison_builder.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/over_parser.h"

namespace logmill {
namespace {

struct ComparisonSign {
  std::string_view symbol;
  Comparison::Kind kind;
  bool negates = false;
};

// A longer symbol must come before any symbol that is its prefix.
constexpr auto kOperators = std::to_array<ComparisonSign>({{"==", Comparison::Kind::kAmong},
                                                           {"=~", Comparison::Kind::kMatches},
                                                           {"!=", Comparison::Kind::kAmong, true},
                                                           {"<>", Comparison::Kind::kAmong, true},
                                                           {"!~", Comparison::Kind::kMatches, true},
                                                           {"<=", Comparison::Kind::kAtMost},
                                                           {">=", Comparison::Kind::kAtLeast},
                                                           {"=", Comparison::Kind::kAmong},
                                                           {"~", Comparison::Kind::kMatches},
                                                           {"<", Comparison::Kind::kBelow},
                                                           {">", Comparison::Kind::kAbove}});

// Returns whether the next bracket starts a value, as in (a+b)>1. An operator then follows its closing bracket.
bool opensValue(Lexer lexer) {
  return lexer.skipBrackets() && (lexer.startsWithArithmetic() || lexer.startsWithComparison() ||
                                  lexer.acceptWord("in") || lexer.acceptWord("not"));
}

class ConditionParser {
 public:
  ConditionParser(Parsing parsing, ValueEnd valueEnd) : parsing_(parsing), lexer_(parsing.lexer), valueEnd_(valueEnd) {}

  Expression any() {
    return chain(Expression::Kind::kAny, "or",
                 [this] { return chain(Expression::Kind::kAll, "and", [this] { return unary(); }); });
  }

 private:
  template <typename ParsePart>
  Expression chain(Expression::Kind kind, std::string_view word, ParsePart parsePart) {
    Expression chained{.kind = kind, .canonical = concat(word, "(")};
    do {
      chained.addArgument(parsePart());
      chained.canonical += chained.arguments.back().canonical + ";";
    } while (lexer_.acceptWord(word));
    chained.canonical += ')';
    return chained.arguments.size() == 1 ? std::move(chained.arguments[0]) : std::move(chained);
  }

  Expression unary() {
    if (lexer_.acceptWord("not")) {
      const Lexer::NestingGuard nesting(lexer_);
      return negated(unary());
    }
    if (Lexer ahead = lexer_;
        parsing_.context.isOfVisits && equalIgnoringCase(ahead.operand(), "any") && ahead.touchesBracket()) {
      lexer_ = ahead;
      return ofAnyPage();
    }
    return !lexer_.rest().starts_with('(') || opensValue(lexer_) ? comparison() : inBrackets();
  }

  // any(COND) holds if the count of the visit's page views that match is above 0.
  Expression ofAnyPage() {
    const std::size_t start = lexer_.offset();
    Expression ofPage = inBrackets();
    ofPage.forEach([&](const Expression& part) {
      using enum Expression::Kind;
      if (part.kind == kVisitField || part.kind == kPageTotal || part.kind == kKey || part.kind == kAggregate)
        lexer_.failAt(start, "any() tests each page view, so it takes only a page view's fields");
    });
    const Expression matches =
        pageTotalOf(callOf(Function::kIf, {std::move(ofPage), Expression::ofNumber({kDecimalOne})}));
    ComparisonBuilder builder(Comparison::Kind::kAbove, matches, parsing_);
    builder.add({"0"});
    return comparisonOf(matches, builder.finish());
  }

  Expression inBrackets() {
    lexer_.expect("(");
    const Lexer::NestingGuard nesting(lexer_);
    Expression inner = any();
    if (lexer_.atEnd()) lexer_.fail("expected 'and', 'or' or ')'");
    if (!lexer_.accept(")")) failAfterCondition(lexer_);
    return inner;
  }

  Expression comparison() {
    const std::size_t start = lexer_.offset();
    const bool startsWithNumber = isDigits(Lexer(lexer_).word());
    Expression subject = parseExpression(parsing_, Names::kOneWord);
    for (const std::string_view backwards : {"=>", "=<"}) {
      if (lexer_.rest().starts_with(backwards)) lexer_.fail(concat("did you mean '", backwards[1], "='?"));
    }
    const auto* found =
        std::ranges::find_if(kOperators, [this](const ComparisonSign& each) { return lexer_.accept(each.symbol); });
    const bool hasSymbol = found != kOperators.end();
    const bool negates = hasSymbol ? found->negates : lexer_.acceptWord("not");
    const bool isList = !hasSymbol && lexer_.acceptWord("in");
    if (!hasSymbol && negates && !isList)
      lexer_.fail(concat("expected 'in'", hintFor(WordKind::kOperator, Lexer(lexer_).word())));

    const Comparison::Kind kind =
        hasSymbol ? found->kind : (isList ? Comparison::Kind::kAmong : Comparison::Kind::kPresent);
    ComparisonBuilder builder(kind, subject, parsing_);
    std::optional<Expression> other;
    if (isList) addList(builder);
    if (hasSymbol) other = addRightSide(kind, builder);
    if (other && startsWithNumber && subject.kind == Expression::Kind::kField) {
      lexer_.failAt(start, concat("a number alone is a column; write ", subject.name,
                                  " for that, or put the number on the right"));
    }

    Expression condition{.kind = Expression::Kind::kComparison};
    condition.comparison = builder.finish();
    std::vector<Expression> sides = {subject};
    if (other) sides.push_back(*other);
    convertToCommonUnit(sides, /*areNumbers=*/kind != Comparison::Kind::kAmong);
    condition.canonical = sides[0].canonical + condition.comparison->canonical + (other ? sides[1].canonical : "");
    for (Expression& side : sides) condition.addArgument(std::move(side));
    return negates ? negated(std::move(condition)) : condition;
  }

  void addList(ComparisonBuilder& builder) {
    if (lexer_.accept("(")) {
      do {
        builder.add(literal(ValueEnd::kAlsoComma));
      } while (lexer_.accept(","));
      if (!lexer_.accept(")")) lexer_.fail("expected ',' or ')'; a value with a space in it needs quotes");
    } else if (lexer_.accept("@")) {
      builder.addFile(literal(valueEnd_));
    } else {
      const Literal value = literal(valueEnd_);
      if (!value.isQuoted && contains(value.text, ","))
        lexer_.failAt(value.offset, "a list goes in brackets: in (a,b)");
      builder.add(value);
    }
  }

  // Adds the right side to the builder if it is a literal, and otherwise returns it as an expression.
  std::optional<Expression> addRightSide(Comparison::Kind kind, ComparisonBuilder& builder) {
    const bool isMarked = lexer_.rest().starts_with('(') || lexer_.rest().starts_with('`') || startsWithOver(lexer_);
    const bool isEquality = kind == Comparison::Kind::kAmong;
    if (kind == Comparison::Kind::kMatches || (!isMarked && (isEquality || isWholeBound(builder)))) {
      builder.addAlone(literal(valueEnd_));
      return std::nullopt;
    }
    const std::size_t start = lexer_.offset();
    Expression other = parseValue(parsing_, Names::kOneWord);
    if (other.kind != Expression::Kind::kLiteral) return other;
    if (other.number && isDigits(other.name) && isMarked) {
      lexer_.failAt(start, concat("write ", other.name, " for the number, or (c", other.name, ") for the column"));
    }
    builder.add({other.number ? other.canonical : other.name, /*isQuoted=*/!other.number, start});
    return std::nullopt;
  }

  // Returns whether the right side of an ordering is one literal. A path counts as one, so that the builder refuses it.
  [[nodiscard]] bool isWholeBound(const ComparisonBuilder& builder) const {
    Lexer ahead = lexer_;
    if (ahead.atEnd() || contains("'\"/)", ahead.rest().substr(0, 1))) return true;
    const std::string_view word =
        ahead.take(ahead.rest().find_first_of(valueEnd_ == ValueEnd::kAlsoComma ? " \t\r\n)," : " \t\r\n)"));
    return builder.isBound(word) && !ahead.startsWithArithmetic();
  }

  // Takes one literal. A literal without quotes may contain brackets if they are balanced.
  Literal literal(ValueEnd end) {
    const std::size_t start = lexer_.offset();
    if (std::optional<std::string> text = lexer_.quoted("'\"")) return {*text, /*isQuoted=*/true, start};
    const std::string_view rest = lexer_.rest();
    std::size_t size = 0;
    std::size_t depth = 0;
    for (; size < rest.size() && !isSpace(rest[size]); ++size) {
      if (depth == 0 && (rest[size] == ')' || (end == ValueEnd::kAlsoComma && rest[size] == ','))) break;
      if (rest[size] == '\\' && size + 1 < rest.size()) {
        ++size;
      } else if (rest[size] == '(' || rest[size] == ')') {
        depth += rest[size] == '(' ? 1 : -1;
      }
    }
    if (size == 0) lexer_.fail("expected a value");
    if (depth > 0) lexer_.fail("a value with a space or an unmatched bracket in it needs quotes");
    if (const std::size_t at = rest.substr(0, size).find("&&"); at != kNotFound)
      lexer_.failAt(start + at, "did you mean 'and'?");
    return {std::string(lexer_.take(size)), /*isQuoted=*/false, start};
  }

  Parsing parsing_;
  Lexer& lexer_;
  ValueEnd valueEnd_;
};

}  // namespace

Expression parseCondition(Parsing parsing, ValueEnd valueEnd) { return ConditionParser(parsing, valueEnd).any(); }

void failAfterCondition(Lexer& lexer) {
  if (lexer.rest().starts_with('&') || lexer.rest().starts_with(',')) lexer.fail("did you mean 'and'?");
  if (lexer.rest().starts_with('|')) lexer.fail("did you mean 'or'?");
  if (lexer.rest().starts_with(')')) lexer.fail("this bracket closes nothing");
  if (lexer.startsWithArithmetic())
    lexer.fail("after = and != arithmetic goes in brackets, as in a=(b + 1), and a text with a space in quotes");
  const std::string_view word = Lexer(lexer).word();
  const std::string hint = hintFor(WordKind::kOperator, word);
  if (!hint.empty()) lexer.fail(concat("there is no ", quote(word), hint));
  lexer.fail(
      concat("expected an operator (= != < <= > >= ~ !~ in), 'and' or 'or'; a value with a space in it needs quotes",
             suggestion(word, std::vector<std::string>{"and", "or", "in", "not"})));
}

Expression parseWholeCondition(Lexer lexer, ParseContext& context, Resolver& resolver) {
  Expression condition = parseCondition({lexer, context, resolver});
  if (!lexer.atEnd()) failAfterCondition(lexer);
  return condition;
}

}  // namespace logmill

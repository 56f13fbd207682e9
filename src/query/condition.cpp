#include "query/condition.h"

#include "base/text.h"
#include "query/test_builder.h"

namespace logmill {
namespace {

Condition negated(Condition condition) {
  std::string canonical = concat("not(", condition.canonical, ")");
  Condition result{.kind = Condition::Kind::kNot, .canonical = std::move(canonical)};
  result.parts.push_back(std::move(condition));
  return result;
}

struct Operator {
  std::string_view symbol;
  Test::Kind kind;
  bool negates = false;
};

// Longer symbols before those that they start with.
constexpr auto kOperators = std::to_array<Operator>({{"==", Test::Kind::kAmong},
                                                     {"=~", Test::Kind::kMatches},
                                                     {"!=", Test::Kind::kAmong, true},
                                                     {"<>", Test::Kind::kAmong, true},
                                                     {"!~", Test::Kind::kMatches, true},
                                                     {"<=", Test::Kind::kAtMost},
                                                     {">=", Test::Kind::kAtLeast},
                                                     {"=", Test::Kind::kAmong},
                                                     {"~", Test::Kind::kMatches},
                                                     {"<", Test::Kind::kBelow},
                                                     {">", Test::Kind::kAbove}});

class ConditionParser {
 public:
  ConditionParser(Cursor& cursor, Surroundings& surroundings, const SubjectParser& parseSubject)
      : cursor_(cursor), surroundings_(surroundings), parseSubject_(parseSubject) {}

  Condition any() {
    return chain(Condition::Kind::kAny, "or",
                 [this] { return chain(Condition::Kind::kAll, "and", [this] { return unary(); }); });
  }

 private:
  template <typename ParsePart>
  Condition chain(Condition::Kind kind, std::string_view word, ParsePart parsePart) {
    Condition whole{.kind = kind, .canonical = concat(word, "(")};
    do {
      whole.canonical += whole.parts.emplace_back(parsePart()).canonical + ";";
    } while (cursor_.acceptWord(word));
    whole.canonical += ')';
    return whole.parts.size() == 1 ? std::move(whole.parts[0]) : std::move(whole);
  }

  Condition unary() {
    if (cursor_.acceptWord("not")) {
      const Cursor::Level level(cursor_);
      return negated(unary());
    }
    if (!cursor_.accept("(")) return comparison();
    const Cursor::Level level(cursor_);
    Condition inner = any();
    if (!cursor_.accept(")")) cursor_.fail("expected 'and', 'or' or ')'");
    return inner;
  }

  Condition comparison() {
    Expression subject = parseSubject_(cursor_);
    for (const std::string_view backwards : {"=>", "=<"}) {
      if (cursor_.rest().starts_with(backwards)) cursor_.fail(concat("did you mean '", backwards[1], "='?"));
    }
    const auto* found = std::find_if(kOperators.begin(), kOperators.end(),
                                     [this](const Operator& candidate) { return cursor_.accept(candidate.symbol); });
    const bool hasSymbol = found != kOperators.end();
    const bool negates = hasSymbol ? found->negates : cursor_.acceptWord("not");
    const bool isList = !hasSymbol && cursor_.acceptWord("in");
    if (!hasSymbol && negates && !isList) cursor_.fail("expected 'in'");

    TestBuilder builder(hasSymbol ? found->kind : (isList ? Test::Kind::kAmong : Test::Kind::kPresent), subject,
                        cursor_, surroundings_);
    if (isList && cursor_.accept("(")) {
      do {
        builder.add(literal(true));
      } while (cursor_.accept(","));
      if (!cursor_.accept(")")) cursor_.fail("expected ',' or ')'; a value with a space in it needs quotes");
    } else if (isList && cursor_.accept("@")) {
      builder.addFile(literal(false));
    } else if (isList || hasSymbol) {
      const Literal value = literal(false);
      if (isList && !value.isQuoted && contains(value.text, ","))
        cursor_.failAt(value.offset, "a list goes in brackets: in (a,b)");
      builder.add(value);
    }
    std::string canonical = subject.canonical + builder.canonical();
    Condition condition{.test = builder.finish(), .canonical = std::move(canonical)};
    condition.subject = std::move(subject);
    return negates ? negated(std::move(condition)) : condition;
  }

  // Brackets that pair up may stand in a value without quotes.
  Literal literal(bool inList) {
    const std::size_t start = cursor_.offset();
    if (std::optional<std::string> text = cursor_.quoted("'\"")) return {*text, true, start};
    const std::string_view rest = cursor_.rest();
    std::size_t size = 0;
    std::size_t depth = 0;
    for (; size < rest.size() && !isSpace(rest[size]); ++size) {
      if (depth == 0 && (rest[size] == ')' || (inList && rest[size] == ','))) break;
      if (rest[size] == '\\' && size + 1 < rest.size()) {
        ++size;
      } else if (rest[size] == '(' || rest[size] == ')') {
        depth += rest[size] == '(' ? 1 : -1;
      }
    }
    if (size == 0) cursor_.fail("expected a value");
    if (depth > 0) cursor_.fail("a value with a space or an odd bracket in it needs quotes");
    if (const std::size_t at = rest.substr(0, size).find("&&"); at != kNotFound)
      cursor_.failAt(start + at, "did you mean 'and'?");
    return {std::string(cursor_.take(size)), false, start};
  }

  Cursor& cursor_;
  Surroundings& surroundings_;
  const SubjectParser& parseSubject_;
};

}  // namespace

bool Test::usesSeconds() const {
  return std::any_of(ranges.begin(), ranges.end(),
                     [](const Range& range) { return range.first.kind == Quantity::Kind::kSeconds; });
}

void Condition::forEachTest(const std::function<void(const Expression&, const Test&)>& visit) const {
  if (test) visit(subject, *test);
  for (const Condition& part : parts) part.forEachTest(visit);
}

Condition parseCondition(Cursor& cursor, Surroundings& surroundings, const SubjectParser& parseSubject) {
  return ConditionParser(cursor, surroundings, parseSubject).any();
}

Condition parseWholeCondition(Cursor cursor, Surroundings& surroundings, const SubjectParser& parseSubject) {
  Condition condition = parseCondition(cursor, surroundings, parseSubject);
  if (cursor.rest().starts_with('&') || cursor.rest().starts_with(',')) cursor.fail("did you mean 'and'?");
  if (cursor.rest().starts_with('|')) cursor.fail("did you mean 'or'?");
  if (cursor.rest().starts_with(')')) cursor.fail("this bracket closes nothing");
  cursor.expectEnd(
      concat("an operator (= != < <= > >= ~ !~ in), 'and' or 'or'; a value with a space in it needs quotes",
             suggestion(Cursor(cursor).word(), std::vector<std::string>{"and", "or", "in", "not"})));
  return condition;
}

}  // namespace logmill

#include "query/syntax/expression_parser.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "functions/catalog.h"
#include "plan/calls.h"
#include "plan/comparison.h"
#include "query/syntax/call_parser.h"
#include "query/syntax/units.h"

namespace logmill {
namespace {

constexpr std::string_view kOddNames = "an odd name, such as one that holds + * or /, goes in `backquotes`";

struct ArithmeticSign {
  std::string_view symbol;
  Function function;
};

using ArithmeticSigns = std::array<ArithmeticSign, 2>;

class ValueParser {
 public:
  ValueParser(Parsing parsing, Names names) : parsing_(parsing), lexer_(parsing.lexer), names_(names) {}

  Expression sum() { return chain({{{"+", Function::kAdd}, {"-", Function::kSubtract}}}, &ValueParser::product); }

 private:
  Expression product() {
    return chain({{{"*", Function::kMultiply}, {"/", Function::kDivide}}}, &ValueParser::signedValue);
  }

  Expression chain(const ArithmeticSigns& operators, Expression (ValueParser::*parsePart)()) {
    const std::size_t start = lexer_.offset();
    for (Expression left = (this->*parsePart)();;) {
      const auto* found =
          std::ranges::find_if(operators, [this](const ArithmeticSign& each) { return lexer_.accept(each.symbol); });
      if (found == operators.end()) return left;
      left = combined(found->function, std::move(left), (this->*parsePart)(), start);
    }
  }

  [[nodiscard]] Expression combined(Function function, Expression left, Expression right, std::size_t start) const {
    for (const Expression* operand : {&left, &right}) {
      if (operand->kind == Expression::Kind::kLiteral && !operand->number)
        lexer_.failAt(start, concat("arithmetic is on numbers, and ", quote(operand->name), " is a text; ", kOddNames));
    }
    std::optional<Expression> result = arithmeticOf(function, std::move(left), std::move(right));
    if (!result) lexer_.failAt(start, "this is a division by zero, or too large");
    return *std::move(result);
  }

  Expression signedValue() {
    const std::size_t start = lexer_.offset();
    if (!lexer_.accept("-")) return primary();
    const Lexer::Level level(lexer_);
    return combined(Function::kSubtract, Expression::ofNumber({}), signedValue(), start);
  }

  Expression primary() {
    const std::size_t start = lexer_.offset();
    if (lexer_.accept("(")) {
      const Lexer::Level level(lexer_);
      Expression inner = parseValue(parsing_, Names::kSpaced);
      lexer_.expect(")");
      return inner;
    }
    if (std::optional<std::string> text = lexer_.quoted("'\"")) return Expression::ofText(*std::move(text));
    if (std::optional<std::string> name = lexer_.quoted("`")) {
      if (name->empty()) lexer_.failAt(start, "expected a name between the backquotes");
      return resolved({*std::move(name), start, lexer_.accept("?")});
    }
    if (std::optional<Expression> number = takeNumber()) return *std::move(number);
    if (std::optional<Expression> known = parsing_.resolver.take(lexer_, parsing_.context)) return *std::move(known);

    const std::string_view word = lexer_.operand();
    if (word.empty())
      lexer_.fail(concat("expected a field", lexer_.atEnd() && start == 0 ? "" : concat("; ", kOddNames)));
    if (!lexer_.touchesBracket()) return name(start);
    lexer_.expect("(");
    if (word != "cs" && word != "sc") return parseCall(word, start, parsing_);
    // W3C logs have field names such as cs(User-Agent).
    lexer_.word();
    lexer_.expect(")");
    return resolved({std::string(lexer_.since(start)), start, lexer_.accept("?")});
  }

  static bool takeFurtherWord(Lexer& lexer) {
    Lexer ahead = lexer;
    if (ahead.acceptWord("as") || ahead.acceptWord("if") || ahead.operand().empty()) return false;
    lexer = ahead;
    return true;
  }

  std::optional<Expression> takeNumber() {
    Lexer ahead = lexer_;
    const std::string_view word = ahead.operand();
    const std::optional<Quantity> quantity = word.ends_with('%') ? std::nullopt : parseQuantity(word);
    if (!quantity || (names_ == Names::kSpaced && takeFurtherWord(ahead))) return std::nullopt;
    Expression number = Expression::ofNumber(*quantity);
    number.name = lexer_.operand();
    return number;
  }

  // Parses the rest of a name, whose first word has already been taken.
  Expression name(std::size_t start) {
    while (names_ == Names::kSpaced && takeFurtherWord(lexer_)) {
    }
    std::string_view text = lexer_.since(start);
    const bool isOptional = text.size() > 1 && text.ends_with('?');
    if (isOptional) text.remove_suffix(1);
    return resolved({concat(isDigits(text) ? "c" : "", text), start, isOptional});
  }

  Expression resolved(const TypedName& name) { return parsing_.resolver.resolve(name, lexer_, parsing_.context); }

  Parsing parsing_;
  Lexer& lexer_;
  Names names_;
};

}  // namespace

Expression parseValue(Parsing parsing, Names names) { return ValueParser(parsing, names).sum(); }

Expression parseExpression(Parsing parsing, Names names) {
  Lexer& lexer = parsing.lexer;
  const std::size_t start = lexer.offset();
  Expression value = parseValue(parsing, names);
  if (value.kind != Expression::Kind::kLiteral) return value;
  if (!value.number) lexer.failAt(start, "expected a field; an odd name goes in `backquotes`");
  if (value.name.empty()) {
    lexer.failAt(
        start, concat("this is the same for every row, since in arithmetic a number is a number; column 2 is c2, and ",
                      kOddNames));
  }
  const bool isColumn = isDigits(value.name) && !parsing.resolver.knows(value.name, parsing.context);
  return parsing.resolver.resolve({concat(isColumn ? "c" : "", value.name), start}, lexer, parsing.context);
}

Expression parseWholeExpression(Lexer lexer, ParseContext& context, Resolver& resolver) {
  Expression expression = parseExpression({lexer, context, resolver}, Names::kSpaced);
  if (lexer.rest().starts_with(',')) lexer.fail("expected one field");
  expectEndOfItem(lexer, "one field");
  return expression;
}

void expectEndOfItem(Lexer& lexer, std::string_view alternatives) {
  if (lexer.atEnd() || lexer.rest().starts_with(',')) return;
  lexer.fail(concat("expected ", alternatives,
                    lexer.startsWithComparison() ? "; a condition goes in if(COND,'yes','no') or count(COND)" : ""));
}

std::string parseName(Lexer& lexer) {
  std::string name = lexer.quoted("`'\"").value_or("");
  if (name.empty()) name = lexer.word();
  if (name.empty()) lexer.fail("expected a name");
  return name;
}

}  // namespace logmill

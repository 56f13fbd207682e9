#include "query/syntax/expression_parser.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/catalog.h"
#include "functions/escapes.h"
#include "input/transcode.h"
#include "plan/comparison.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/lookup_table.h"
#include "query/syntax/units.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// Parses the arguments of a function, as its row in the catalog describes them.
class CallParser {
 public:
  CallParser(const FunctionInfo& info, Parsing parsing)
      : info_(info), parsing_(parsing), lexer_(parsing.lexer), context_(parsing.context), function_(info.function) {}

  Expression parse() {
    for (std::size_t index = 0; index < info_.parameters.size(); ++index) {
      const Parameter parameter = info_.parameters[index];
      if (index == 0 || lexer_.accept(",")) {
        parse(parameter);
      } else if (index < info_.neededParameters()) {
        fail(lexer_.offset(), "expected ','");
      } else if (parameter == Parameter::kUrl) {
        spelling_.insert(spelling_.begin(), arguments_.emplace_back(resolved("query")).canonical);
      }
    }
    if (!lexer_.accept(")")) fail(lexer_.offset(), "expected ')'");
    // This reports bad constants before any file is read.
    if (const auto make = infoOf(function_).make) make(constants_, {});
    return callOf(function_, std::move(arguments_), std::move(constants_), spelling_);
  }

 private:
  void parse(Parameter parameter) {
    using enum Parameter;
    switch (parameter) {
      case kExpression:
        return add(parseExpression(parsing_, Names::kSpaced));
      case kValue:
      case kValues:
        do {
          add(parseValue(parsing_, Names::kSpaced));
        } while (parameter == kValues && lexer_.accept(","));
        return;
      case kCondition:
        return add(parseCondition(parsing_, ValueEnd::kAlsoComma));
      case kTime:
        return addTime(std::nullopt);
      case kTimeOrTyped:
        return addTime(takeTypedTime());
      case kJsonPath:
        return addJsonPath();
      case kUrl:
        return add(callOf(Function::kParameters, {parseExpression(parsing_, Names::kSpaced)}));
      case kEncoding:
        function_ = Function::kUrlDecodeFrom;
        return constants_.texts.push_back(addToSpelling(checkedEncoding(text())));
      case kText:
        return constants_.texts.push_back(addToSpelling(text()));
      case kSeparator:
        if (constants_.texts.emplace_back(addToSpelling(unescapedSeparator(text()))).empty())
          fail(lexer_.offset() - 2, "a separator cannot be empty");
        return;
      case kPrefixLength:
        return addWhole(0, 128, "a prefix length from 0 to 128");
      case kPlaces:
        return addWhole(-kDecimalPlaces, kDecimalPlaces, "a number of places from -9 to 9");
      case kPosition:
        addWhole(-INT32_MAX, INT32_MAX, "a position that counts from 1, or back from -1");
        if (constants_.numbers.back() == 0) fail(lexer_.offset() - 1, "positions count from 1, or back from -1");
        return;
      case kLength:
        return addWhole(1, INT32_MAX, "a length of 1 or more");
      case kWidth:
        return addWidth();
      case kTable:
        return addTable();
    }
  }

  [[noreturn]] void fail(std::size_t offset, std::string_view problem) const {
    lexer_.failAt(offset, concat(problem, "; the syntax is ", info_.usage));
  }

  Expression resolved(std::string name) {
    return parsing_.resolver.resolve({std::move(name), lexer_.offset()}, lexer_, context_);
  }

  void add(Expression argument) { spelling_.push_back(arguments_.emplace_back(std::move(argument)).canonical); }

  // Adds a constant to the canonical text, and returns it.
  std::string addToSpelling(std::string value) {
    spelling_.push_back(concat(value.size(), ":", value));
    return value;
  }

  std::string text() {
    if (std::optional<std::string> quoted = lexer_.quoted("'\"`")) return *quoted;
    const std::string_view bare = trim(lexer_.take(lexer_.rest().find_first_of(",)")));
    if (bare.empty()) fail(lexer_.offset(), "expected a value");
    return std::string(bare);
  }

  // The path may also be in JSONPath's spelling, such as $.a[0].b.
  void addJsonPath() {
    const std::size_t start = lexer_.offset();
    std::string path = text();
    std::erase(path, ']');
    std::ranges::replace(path, '[', '.');
    path.erase(0, path.starts_with("$.") ? 2 : (path.starts_with('.') ? 1 : 0));
    const auto isOdd = [](std::string_view step) {
      return step.empty() || step == "$" || isAmong(step.front(), "*\"'?#") ||
             (step.front() == '-' && isDigits(step.substr(1)));
    };
    if (std::ranges::any_of(split(path, '.'), isOdd))
      fail(start, "a path has only names, and numbers from 0, with dots between them; --each gives every item");
    constants_.texts.push_back(addToSpelling(path));
  }

  std::optional<Expression> takeTypedTime() {
    Lexer ahead = lexer_;
    std::string typed = ahead.quoted("'\"").value_or("");
    if (typed.empty()) typed = trim(ahead.take(ahead.rest().find_first_of(",)")));
    const std::optional<TypedTime> time =
        equalIgnoringCase(typed, "now") ? TypedTime{context_.now} : momentIn(typed, context_.zone, context_.now);
    if (!time) return std::nullopt;
    lexer_ = ahead;
    return Expression::ofTime(time->instant);
  }

  void addTime(std::optional<Expression> typed) {
    add(typed ? *std::move(typed) : orRecordTime(parseExpression(parsing_, Names::kSpaced), context_));
    constants_.zone = context_.zone;
    addToSpelling(context_.zone.name());
  }

  void addWhole(int least, int most, std::string_view what) {
    const std::size_t start = lexer_.offset();
    const std::string digits = addToSpelling(text());
    int& value = constants_.numbers.emplace_back();
    const auto [end, error] = std::from_chars(digits.data(), endOf(digits), value);
    if (error != std::errc() || end != endOf(digits) || value < least || value > most)
      fail(start, concat("expected ", what));
  }

  void addWidth() {
    const std::size_t start = lexer_.offset();
    const std::optional<Quantity> width = parseQuantity(text());
    if (!width || width->value <= 0) fail(start, "expected a width above 0, such as 50, 1MB or 100ms");
    if (arguments_[0].staticType.isTime()) fail(start, "times are put in buckets by --every");
    if (width->kind == Quantity::Kind::kSeconds) {
      arguments_[0] = callOf(Function::kInKnownSeconds, {arguments_[0]});
      spelling_[0] = arguments_[0].canonical;
    }
    addToSpelling(decimalText(constants_.width = width->value));
  }

  // The canonical text has a hash of the table's content, so that partial results made with different tables do not
  // merge.
  void addTable() {
    if (!context_.mayReadFiles)
      lexer_.fail(
          "lookup() is for the fields of a record, and not for a result; put it in --by or inside an aggregate");
    const std::string path = text();
    const std::vector<std::string> lines = context_.files.readLines(path);
    addToSpelling(concat(checksum(join(lines, "\n"))));
    constants_.table = lookupTableOf(lines, path, lexer_.accept(",") ? addToSpelling(text()) : "2",
                                     /*keepsFirstAnswer=*/context_.isStored());
  }

  const FunctionInfo& info_;
  Parsing parsing_;
  Lexer& lexer_;
  ParseContext& context_;
  Function function_;
  std::vector<Expression> arguments_;
  Constants constants_;
  std::vector<std::string> spelling_;
};

// Parses a call from after its opening bracket to after its closing one. `start` is the offset of its name.
Expression parseCall(std::string_view name, std::size_t start, Parsing parsing) {
  const Lexer::NestingGuard nesting(parsing.lexer);
  if (const FunctionInfo* info = functionNamed(lowerCase(name))) return CallParser(*info, parsing).parse();
  if (contains(name, "-"))
    parsing.lexer.failAt(start, concat(quote(name), " is one name; to subtract, put spaces around the -"));
  parsing.lexer.failAt(start, parsing.resolver.unknownFunctionText(name));
}

constexpr std::string_view kOddNames = "a name with special characters, such as + * or /, goes in `backquotes`";

struct ArithmeticSign {
  std::string_view symbol;
  Function function;
};

using ArithmeticSigns = std::array<ArithmeticSign, 2>;

class ValueParser {
 public:
  ValueParser(Parsing parsing, Names names) : parsing_(parsing), lexer_(parsing.lexer), names_(names) {}

  Expression sum() { return chain({{{"+", Function::kAdd}, {"-", Function::kSubtract}}}, &ValueParser::product); }

  Expression primary() {
    const std::size_t start = lexer_.offset();
    if (lexer_.accept("(")) {
      const Lexer::NestingGuard nesting(lexer_);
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
    const Lexer::NestingGuard nesting(lexer_);
    return combined(Function::kSubtract, Expression::ofNumber({}), signedValue(), start);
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

// Turns a number into its column, and refuses any other literal.
Expression withoutLiteral(Expression value, std::size_t start, Parsing parsing) {
  const Lexer& lexer = parsing.lexer;
  if (value.kind != Expression::Kind::kLiteral) return value;
  if (!value.number)
    lexer.failAt(
        start,
        "expected a field; a name with special characters goes in `backquotes`, and a fixed key is 'text' as NAME");
  if (value.name.empty()) {
    lexer.failAt(
        start,
        concat("this is the same for every row, since a number in arithmetic is not a column; column 2 is c2, and ",
               kOddNames));
  }
  const bool isColumn = isDigits(value.name) && !parsing.resolver.knows(value.name, parsing.context);
  return parsing.resolver.resolve({concat(isColumn ? "c" : "", value.name), start}, lexer, parsing.context);
}

}  // namespace

Expression parseValue(Parsing parsing, Names names) { return ValueParser(parsing, names).sum(); }

Expression parseExpression(Parsing parsing, Names names) {
  const std::size_t start = parsing.lexer.offset();
  return withoutLiteral(parseValue(parsing, names), start, parsing);
}

Expression parseOperand(Parsing parsing) {
  const std::size_t start = parsing.lexer.offset();
  return withoutLiteral(ValueParser(parsing, Names::kOneWord).primary(), start, parsing);
}

Expression parseWholeExpression(Lexer lexer, ParseContext& context, Resolver& resolver) {
  Expression expression = parseExpression({lexer, context, resolver}, Names::kSpaced);
  if (lexer.rest().starts_with(',')) lexer.fail("expected one field");
  expectEndOfItem(lexer, "one field");
  return expression;
}

void expectEndOfItem(Lexer& lexer, std::string_view alternatives) {
  if (lexer.atEndOfItem()) return;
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

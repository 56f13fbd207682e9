#include "query/syntax/call_parser.h"

#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/catalog.h"
#include "input/transcode.h"
#include "plan/calls.h"
#include "plan/comparison.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/lexer.h"
#include "query/syntax/lookup_table.h"
#include "query/syntax/units.h"
#include "value/decimal.h"

namespace logmill {
namespace {

class CallParser {
 public:
  CallParser(const FunctionInfo& info, Parsing parsing)
      : info_(info), parsing_(parsing), lexer_(parsing.lexer), context_(parsing.context), function_(info.function) {}

  Expression parse() {
    for (std::size_t place = 0; place < info_.parameters.size(); ++place) {
      const Parameter parameter = info_.parameters[place];
      if (place == 0 || lexer_.accept(",")) {
        parse(parameter);
      } else if (place < info_.neededParameters()) {
        fail(lexer_.offset(), "expected ','");
      } else if (parameter == Parameter::kUrl) {
        spelling_.insert(spelling_.begin(), arguments_.emplace_back(resolved("query")).canonical);
      }
    }
    if (!lexer_.accept(")")) fail(lexer_.offset(), "expected ')'");
    infoOf(function_).make(constants_, {});  // This reports bad constants before any file is read.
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
        return addTime();
      case kUrl:
        return add(callOf(Function::kParameters, {parseExpression(parsing_, Names::kSpaced)}));
      case kEncoding:
        function_ = Function::kUrlDecodeFrom;
        return constants_.texts.push_back(noted(checkedEncoding(text())));
      case kText:
      case kSeparator:
        if (constants_.texts.emplace_back(noted(text())).empty() && parameter == kSeparator)
          fail(lexer_.offset() - 2, "a separator cannot be empty");
        return;
      case kPrefixLength:
        return addWhole(0, 128, "a prefix length from 0 to 128");
      case kPlaces:
        return addWhole(-kDecimalPlaces, kDecimalPlaces, "a number of places from -9 to 9");
      case kPosition:
        addWhole(-INT32_MAX, INT32_MAX, "a place that counts from 1, or back from -1");
        if (constants_.numbers.back() == 0) fail(lexer_.offset() - 1, "places count from 1, or back from -1");
        return;
      case kWidth:
        return addWidth();
      case kTable:
        return addTable();
    }
  }

  [[noreturn]] void fail(std::size_t offset, std::string_view problem) const {
    lexer_.failAt(offset, concat(problem, "; it is ", info_.usage));
  }

  Expression resolved(std::string name) {
    return parsing_.resolver.resolve({std::move(name), lexer_.offset()}, lexer_, context_);
  }

  void add(Expression argument) { spelling_.push_back(arguments_.emplace_back(std::move(argument)).canonical); }

  std::string noted(std::string value) {
    spelling_.push_back(concat(value.size(), ":", value));
    return value;
  }

  std::string text() {
    if (std::optional<std::string> quoted = lexer_.quoted("'\"`")) return *quoted;
    const std::string_view bare = trim(lexer_.take(lexer_.rest().find_first_of(",)")));
    if (bare.empty()) fail(lexer_.offset(), "expected a value");
    return std::string(bare);
  }

  void addTime() {
    add(orRecordTime(parseExpression(parsing_, Names::kSpaced), context_));
    constants_.zone = context_.zone;
    noted(context_.zone.name());
  }

  void addWhole(int least, int most, std::string_view what) {
    const std::size_t start = lexer_.offset();
    const std::string digits = noted(text());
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
      arguments_[0] = inKnownSeconds(std::move(arguments_[0]));
      spelling_[0] = arguments_[0].canonical;
    }
    noted(decimalText(constants_.width = width->value));
  }

  // The canonical text has a hash of the table's content, so that partial results made with different tables do not
  // merge.
  void addTable() {
    if (!context_.mayReadFiles)
      lexer_.fail(
          "lookup() is for the fields of a record, and not for a result; put it in --by or inside an aggregate");
    const std::string path = text();
    const std::vector<std::string> lines = context_.files.readLines(path);
    noted(concat(checksum(join(lines, "\n"))));
    constants_.table = lookupTableOf(lines, path, lexer_.accept(",") ? noted(text()) : "2");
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

}  // namespace

Expression parseCall(std::string_view name, std::size_t start, Parsing parsing) {
  const Lexer::Level level(parsing.lexer);
  if (const FunctionInfo* info = functionNamed(lowerCase(name))) return CallParser(*info, parsing).parse();
  if (contains(name, "-"))
    parsing.lexer.failAt(start, concat(quote(name), " is one name; to subtract, put spaces around the -"));
  parsing.lexer.failAt(start, parsing.resolver.unknownFunctionText(name));
}

}  // namespace logmill

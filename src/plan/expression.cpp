#include "plan/expression.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

void forEachOnce(const Expression& expression, const std::function<void(const Expression&)>& visit,
                 std::set<const Expression*>& seen) {
  visit(expression);
  for (const Expression& argument : expression.arguments) forEachOnce(argument, visit, seen);
  if (expression.definition && seen.insert(expression.definition.get()).second)
    forEachOnce(*expression.definition, visit, seen);
}

}  // namespace

Expression Expression::ofField(std::string name) {
  if (const std::size_t number = columnNumber(name)) name = concat("c", number);
  return {.name = name, .staticType = staticTypeOfField(name), .canonical = concat("`", name, "`")};
}

Expression Expression::ofOptionalField(std::string name) {
  std::string canonical = ofField(name + "?").canonical;
  Expression field = ofField(std::move(name));
  field.isOptional = true;
  field.canonical = std::move(canonical);
  return field;
}

Expression Expression::ofRecordTime() {
  return {.kind = Kind::kRecordTime, .name = "time", .staticType = {KeyType::kTime}, .canonical = "time()"};
}

Expression Expression::ofNumber(Quantity number) {
  const bool isSeconds = number.kind == Quantity::Kind::kSeconds;
  return {.kind = Kind::kLiteral,
          .number = number,
          .staticType = {KeyType::kNumber, isSeconds ? Unit::kSeconds : Unit::kNone},
          .canonical = concat(decimalText(number.value), isSeconds ? "s" : "")};
}

Expression Expression::ofText(std::string text) {
  std::string canonical = concat(text.size(), ":", text);
  return {.kind = Kind::kLiteral, .name = std::move(text), .canonical = std::move(canonical)};
}

// The next definition may use this one many times, so the tree is shared, and the canonical text has only its hash.
Expression Expression::named(std::string name, Expression definition) {
  Expression result{.kind = Kind::kDefined,
                    .name = std::move(name),
                    .height = definition.height + 1,
                    .staticType = definition.staticType};
  result.canonical = concat("set(", lowerCase(result.name), ",", checksum(definition.canonical), ")");
  result.definition = std::make_shared<const Expression>(std::move(definition));
  return result;
}

void Expression::addArgument(Expression argument) {
  height = std::max(height, argument.height + 1);
  if (height > kMaxExpressionHeight) failUsage("an expression has more than 1,024 operators within each other");
  arguments.push_back(std::move(argument));
}

void Expression::forEach(const std::function<void(const Expression&)>& visit) const {
  std::set<const Expression*> seen;
  forEachOnce(*this, visit, seen);
}

const std::string& Expression::baseName() const {
  const auto named =
      std::ranges::find_if(arguments, [](const Expression& each) { return each.kind != Kind::kLiteral; });
  return named == arguments.end() ? name : named->baseName();
}

Expression negated(Expression condition) {
  std::string canonical = concat("not(", condition.canonical, ")");
  Expression result{.kind = Expression::Kind::kNot, .canonical = std::move(canonical)};
  result.addArgument(std::move(condition));
  return result;
}

bool usesRowFunction(const Expression& expression, std::initializer_list<RowFunction> functions) {
  bool isUsed = false;
  expression.forEach([&](const Expression& part) {
    isUsed |= part.kind == Expression::Kind::kRowCall && std::ranges::count(functions, part.rowFunction) > 0;
  });
  return isUsed;
}

void failUnknownUnit(std::string_view field) {
  failUsage(
      concat("the unit of ", quote(field), " is not known, so it cannot stand beside a duration such as 500ms; ",
             "use a bare number in the field's own unit, seconds(FIELD) for 20ms and the like, iso(FIELD) for a time, ",
             "or quotes if the value is text", equalIgnoringCase(field, "time") ? "; for an age, use --since" : ""));
}

}  // namespace logmill

#include "plan/calls.h"

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "base/text/text.h"
#include "plan/comparison.h"
#include "plan/static_type.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

using enum Function;

bool isLiteral(const Expression& expression) { return expression.kind == Expression::Kind::kLiteral; }

bool isDuration(const Expression& expression) {
  return expression.number && expression.number->kind == Quantity::Kind::kSeconds;
}

// Returns the unit that all the values share, or kNone. Literals other than durations do not count.
Unit commonUnit(std::span<const Expression> values) {
  std::optional<Unit> unit;
  for (const Expression& value : values) {
    if (isLiteral(value) && !isDuration(value)) continue;
    unit = unit.value_or(value.staticType.unit) == value.staticType.unit ? value.staticType.unit : Unit::kNone;
  }
  return unit.value_or(Unit::kNone);
}

StaticType staticTypeOfChoice(std::span<const Expression> choices) {
  const auto all = [choices](auto holds) { return std::ranges::all_of(choices, holds, &Expression::staticType); };
  const KeyType type = choices.front().staticType.type;
  return {.type = all([type](const StaticType& each) { return each.type == type; }) ? type : KeyType::kText,
          .unit = commonUnit(choices),
          .isLevel = choices.front().staticType.isLevel};
}

StaticType staticTypeOf(const Expression& call) {
  const std::span<const Expression> arguments = call.arguments;
  const StaticType& first = arguments.front().staticType;
  const StaticType& last = arguments.back().staticType;
  switch (call.function) {
    case kIf:
      return staticTypeOfChoice(arguments.subspan(1));
    case kCoalesce:
      return staticTypeOfChoice(arguments);
    case kAdd:
    case kSubtract:
      if (first.isTime() && last.isTime()) return {KeyType::kNumber, Unit::kSeconds};
      return first.isTime() || last.isTime() ? StaticType{KeyType::kTime}
                                             : StaticType{KeyType::kNumber, commonUnit(arguments)};
    case kDivide:
      // Bytes divided by a count of requests are still bytes, but bytes/1000 is not.
      return {KeyType::kNumber, isLiteral(arguments[1]) || last.unit != Unit::kNone ? Unit::kNone : first.unit};
    case kRound:
      return {KeyType::kNumber, first.unit};
    case kBucket:
      return {.type = KeyType::kNumber, .unit = first.unit, .edgeWidth = call.constants.width};
    case kInSeconds:
    case kInKnownSeconds:
      return {KeyType::kNumber, Unit::kSeconds};
    case kDate:
      return {.spelling = StaticType::Spelling::kDate};
    case kClass:
      return {.spelling = StaticType::Spelling::kClass};
    case kWeekday:
      return {KeyType::kWeekday};
    case kIso:
      return {KeyType::kTime};
    default:
      return {infoOf(call.function).gives == Type::kNumber ? KeyType::kNumber : KeyType::kText};
  }
}

std::string_view storedNameOf(Function function) {
  static const std::map<Function, std::string_view> kOthers = {{kAdd, "+"},
                                                               {kSubtract, "-"},
                                                               {kMultiply, "*"},
                                                               {kDivide, "/"},
                                                               {kInKnownSeconds, "s"},
                                                               {kParameters, "?"},
                                                               {kPath, "path"},
                                                               {kUrlDecodeFrom, "urldecode"},
                                                               {kQuery, "query"},
                                                               {kRoute, "route"},
                                                               {kPage, "page"},
                                                               {kBot, "bot"},
                                                               {kBrowser, "browser"},
                                                               {kOs, "os"},
                                                               {kFirstPresent, "same"},
                                                               {kMask, "mask"},
                                                               {kSeverity, "severity"},
                                                               {kRecordHash, "fingerprint"},
                                                               {kPack, "pack"},
                                                               {kMethod, "method"},
                                                               {kUrl, "url"},
                                                               {kProtocol, "protocol"}};
  return infoOf(function).usage.empty() ? kOthers.at(function) : infoOf(function).name();
}

std::optional<Expression> folded(Function function, const Expression& left, const Expression& right) {
  const Decimal a = left.number.value_or(Quantity()).value;
  const Decimal b = right.number.value_or(Quantity()).value;
  if (function == kDivide && b == 0) return std::nullopt;
  const auto compute = function == kAdd
                           ? sumOf
                           : (function == kSubtract ? differenceOf : (function == kMultiply ? productOf : quotientOf));
  const std::optional<Decimal> value = compute(a, b);
  const bool isSeconds =
      function == kDivide ? isDuration(left) && !isDuration(right) : isDuration(left) || isDuration(right);
  if (!value) return std::nullopt;
  return Expression::ofNumber({*value, isSeconds ? Quantity::Kind::kSeconds : Quantity::Kind::kPlain});
}

}  // namespace

Expression callOf(Function function, std::vector<Expression> arguments, Constants constants,
                  const std::optional<std::vector<std::string>>& spelling) {
  Expression call{.kind = Expression::Kind::kCall, .function = function, .constants = std::move(constants)};
  std::vector<std::string> parts;
  for (Expression& argument : arguments) {
    parts.push_back(argument.canonical);
    call.addArgument(std::move(argument));
  }
  call.canonical = concat(storedNameOf(function), "(", join(spelling.value_or(parts), ","), ")");
  call.staticType = staticTypeOf(call);
  return call;
}

std::optional<Expression> arithmeticOf(Function function, Expression left, Expression right) {
  if (left.number && right.number) return folded(function, left, right);
  std::vector<Expression> operands;
  const bool hasDuration = isDuration(left) || isDuration(right);
  for (Expression* operand : {&left, &right}) {
    const bool needsUnit = hasDuration && !isLiteral(*operand) && !operand->staticType.isTime();
    operands.push_back(needsUnit ? inKnownSeconds(std::move(*operand)) : std::move(*operand));
  }
  return callOf(function, std::move(operands));
}

Expression inKnownSeconds(Expression value) {
  std::vector<Expression> arguments;
  arguments.push_back(std::move(value));
  return callOf(kInKnownSeconds, std::move(arguments));
}

Expression maskOfMessage() {
  return callOf(kMask, {callOf(kCoalesce, {Expression::ofOptionalField("message"), Expression::ofField("_line")})});
}

void forEachInSeconds(const Expression& expression, const std::function<void(const Expression& part)>& visit) {
  expression.forEach([&](const Expression& part) {
    const bool isCall = part.kind == Expression::Kind::kCall && part.function == kInKnownSeconds;
    if (isCall || (part.comparison && part.comparison->usesSeconds())) visit(part.arguments[0]);
  });
}

}  // namespace logmill

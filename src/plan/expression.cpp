#include "plan/expression.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "functions/secrets.h"

namespace logmill {
namespace {

// `visit` returns whether to go on to the nodes below.
void forEachOnce(const Expression& expression, const std::function<bool(const Expression&)>& visit,
                 std::set<const Expression*>& seen) {
  if (!visit(expression)) return;
  for (const Expression& argument : expression.arguments) forEachOnce(argument, visit, seen);
  if (expression.definition && seen.insert(expression.definition.get()).second)
    forEachOnce(*expression.definition, visit, seen);
}

using enum Function;

bool isLiteral(const Expression& expression) { return expression.kind == Expression::Kind::kLiteral; }

bool isDuration(const Expression& expression) {
  return expression.number && expression.number->kind == Quantity::Kind::kSeconds;
}

// Returns the unit that all the values share, or kNone. Literals other than durations do not count.
Unit commonUnit(std::span<const Expression> values) {
  std::optional<Unit> unit;
  bool hasNamedUnit = false;
  for (const Expression& value : values) {
    if (isLiteral(value) && !isDuration(value)) continue;
    unit = unit.value_or(value.staticType.unit) == value.staticType.unit ? value.staticType.unit : Unit::kNone;
    hasNamedUnit |= isFromName(value.staticType.unit);
  }
  if (hasNamedUnit && unit == Unit::kNone) return Unit::kMixed;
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
    case kInt:
      return {KeyType::kNumber, isFromName(first.unit) ? first.unit : Unit::kNone};
    case kTrim:
      return {.unit = isFromName(first.unit) ? first.unit : Unit::kNone};
    case kRedact:
      return {first.type == KeyType::kPattern ? first.type : KeyType::kText};
    case kRound:
    case kAbs:
      return {KeyType::kNumber, first.unit};
    case kBucket:
      return {.type = KeyType::kNumber, .unit = first.unit, .edgeWidth = call.constants.width};
    case kInSeconds:
    case kInKnownSeconds:
      return {KeyType::kNumber, Unit::kSeconds};
    case kDate:
    case kWeek:
      return {.spelling = StaticType::Spelling::kDate};
    case kMonth:
      return {.spelling = StaticType::Spelling::kMonth};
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

Unit unitInName(std::string_view name) {
  const std::string lower = lowerCase(name);
  if (contains(lower, "_per_") && lower.size() - lower.rfind("_per_") <= std::string_view("_per_ms").size())
    return Unit::kNone;
  if (lower.ends_with("_ms") || lower.ends_with("millis") || name.ends_with("Ms")) return Unit::kNamedMillis;
  if (lower.ends_with("_us")) return Unit::kNamedMicros;
  if (lower.ends_with("_ns")) return Unit::kNamedNanos;
  return lower.ends_with("_s") ? Unit::kNamedSeconds : Unit::kNone;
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
                                                               {kException, "exception"},
                                                               {kIfEscaped, "escaped"},
                                                               {kSeverity, "severity"},
                                                               {kRecordHash, "fingerprint"},
                                                               {kPack, "pack"},
                                                               {kWithPoint, "point"},
                                                               {kMarkMask, "marked"},
                                                               {kMethod, "method"},
                                                               {kUrl, "url"},
                                                               {kProtocol, "protocol"}};
  return infoOf(function).usage.empty() ? kOthers.at(function) : infoOf(function).name();
}

// Returns the unit that seconds() adds to its canonical text for a field such as took_ms. Older releases read such a
// field as seconds, so their stored results must not merge with new ones. They did read request_time_ms and
// request_time_us correctly, so those get no unit.
std::string storedUnitOf(const Expression& call) {
  if (call.function != kInSeconds || call.baseName().starts_with("request_time_")) return "";
  const int exponent = namedSecondsExponent(call.arguments[0].staticType.unit).value_or(0);
  return exponent == 0 ? "" : concat(",", exponent);
}

std::optional<Expression> foldConstants(Function function, const Expression& left, const Expression& right) {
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

StaticType staticTypeOfField(std::string_view fieldName) {
  const std::string name = lowerCase(trim(fieldName));
  if (name == "time") return {KeyType::kTime};
  if (name == "pattern" || name == "_pattern") return {KeyType::kPattern};
  if (name == "level") return {.isLevel = true};
  const bool isOfUpstreams = name == "upstream_status" || name == "upstream_addr" || name == "upstream_response_length";
  if (name == "xff" || name.ends_with("x_forwarded_for") || isOfUpstreams) return {.isList = true};
  if (name == "status") return {KeyType::kNumber};
  if (name == "bytes") return {KeyType::kNumber, Unit::kBytes};
  if (name == "duration") return {KeyType::kNumber, Unit::kSeconds};
  if (name.ends_with("bytes_sent") || name.ends_with("_bytes") || name.ends_with("-bytes"))
    return {.unit = Unit::kBytes};
  const bool isSeconds = name == "request_time" || name.ends_with("_processing_time") ||
                         (name.starts_with("upstream_") && name.ends_with("_time"));
  return {.unit = isSeconds ? Unit::kSeconds : unitInName(trim(fieldName))};
}

Expression Expression::ofField(std::string name) {
  if (const std::size_t number = columnNumber(name)) name = concat("c", number);
  return {.name = name, .staticType = staticTypeOfField(name), .canonical = concat("`", name, "`")};
}

Expression Expression::ofOptionalField(std::string name) {
  Expression field = ofField(name);
  field.isOptional = true;
  field.canonical = ofField(std::move(name) + "?").canonical;
  return field;
}

Expression Expression::ofRecordTime() {
  return {.kind = Kind::kRecordTime, .name = "time", .staticType = {KeyType::kTime}, .canonical = "time()"};
}

Expression Expression::ofTimeIfAny() { return {.kind = Kind::kTimeIfAny, .name = "time", .canonical = "time?()"}; }

Expression Expression::ofCarried(std::size_t column, std::string name, StaticType staticType) {
  return {.kind = Kind::kCarried,
          .name = std::move(name),
          .column = column,
          .staticType = staticType,
          .canonical = concat("carried(", column, ")")};
}

Expression Expression::ofArrayItem(std::size_t array, std::string name, std::string member) {
  Expression item{.kind = Kind::kArrayItem, .name = std::move(name), .column = array, .member = std::move(member)};
  item.staticType = staticTypeOfField(item.member);
  item.canonical = concat("item(", array, ",", item.member.size(), ":", item.member, ")");
  return item;
}

Expression Expression::ofNumber(Quantity number) {
  const bool isSeconds = number.kind == Quantity::Kind::kSeconds;
  return {.kind = Kind::kLiteral,
          .number = number,
          .staticType = {KeyType::kNumber, isSeconds ? Unit::kSeconds : Unit::kNone},
          .canonical = concat(decimalText(number.value), isSeconds ? "s" : "")};
}

Expression Expression::ofTime(Instant time) {
  return {.kind = Kind::kLiteral,
          .number = {{secondsOf(time)}},
          .staticType = {KeyType::kTime},
          .canonical = concat("@", time)};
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
  if (height > kMaxExpressionHeight) failUsage("an expression has more than 1,024 levels of operators");
  arguments.push_back(std::move(argument));
}

void Expression::forEach(const std::function<void(const Expression&)>& visit) const {
  std::set<const Expression*> seen;
  forEachOnce(
      *this, [&](const Expression& part) { return visit(part), true; }, seen);
}

bool Expression::anyOutsideOver(const std::function<bool(const Expression&)>& test) const {
  std::set<const Expression*> seen;
  bool holds = false;
  forEachOnce(
      *this, [&](const Expression& part) { return !(holds |= test(part)) && part.kind != Kind::kOver; }, seen);
  return holds;
}

bool Expression::any(const std::function<bool(const Expression&)>& test) const {
  bool holds = false;
  forEach([&](const Expression& part) { holds |= test(part); });
  return holds;
}

bool Expression::has(Kind wanted) const {
  return any([wanted](const Expression& part) { return part.kind == wanted; });
}

const std::string& Expression::baseName() const {
  const auto first = arguments.begin() + (isCallOf(kIf) && !isLiteral(arguments[1]) ? 1 : 0);
  const auto named = std::find_if_not(first, arguments.end(), isLiteral);
  return named == arguments.end() ? name : named->baseName();
}

Expression pageTotalOf(Expression value) {
  Expression total{.kind = Expression::Kind::kPageTotal,
                   .staticType = {KeyType::kNumber, value.staticType.unit},
                   .canonical = concat("pages(", value.canonical, ")")};
  total.addArgument(std::move(value));
  return total;
}

Expression negated(Expression condition) {
  Expression result{.kind = Expression::Kind::kNot, .canonical = concat("not(", condition.canonical, ")")};
  result.addArgument(std::move(condition));
  return result;
}

Expression anyOf(std::span<const Expression> conditions) {
  Expression any{.kind = Expression::Kind::kAny, .canonical = "any"};
  for (const Expression& condition : conditions) {
    any.canonical += concat("(", condition.canonical, ")");
    any.addArgument(condition);
  }
  return any;
}

Expression comparisonOf(Expression subject, std::shared_ptr<const Comparison> comparison) {
  Expression condition{.kind = Expression::Kind::kComparison, .comparison = std::move(comparison)};
  condition.canonical = subject.canonical + condition.comparison->canonical;
  condition.addArgument(std::move(subject));
  return condition;
}

bool usesRowFunction(const Expression& expression, std::initializer_list<RowFunction> functions) {
  return expression.any([&](const Expression& part) {
    return part.kind == Expression::Kind::kRowCall && std::ranges::count(functions, part.rowFunction) > 0;
  });
}

bool isArithmeticOnTimes(const Expression& expression) {
  const auto isTimeOrSeconds = [](const Expression& operand) {
    return operand.staticType.isTime() || operand.staticType.unit == Unit::kSeconds;
  };
  return expression.kind == Expression::Kind::kCall && infoOf(expression.function).takes == Cast::kNumberOrTime &&
         std::ranges::all_of(expression.arguments, isTimeOrSeconds);
}

void failUnknownUnit(std::string_view field) {
  if (isFromName(staticTypeOfField(field).unit)) {
    failUsage(concat("the unit of ", quote(field), " is lost in this calculation, so the result cannot be used with a ",
                     "duration such as 500ms; convert the field first, as in seconds(took_ms)*2"));
  }
  failUsage(
      concat("the unit of ", quote(field), " is not known, so it cannot be used with a duration such as 500ms. ",
             "Write a plain number in the field's own unit, or use one of these:",
             "\n  seconds(FIELD)         if the values have a unit, such as 20ms",
             "\n  --set took_ms=FIELD*1  if they are plain numbers; the new name gives the unit",
             "\n  iso(FIELD)             if they are times", "\n  quotes, as in '5m'     if they are text",
             equalIgnoringCase(field, "time") ? "\n  --since 1h             for the records of the last hour" : ""));
}

void convertToCommonUnit(std::span<Expression> values, bool areNumbers) {
  const auto hasDurationUnit = [](const Expression& value) {
    return value.staticType.unit == Unit::kSeconds || isFromName(value.staticType.unit);
  };
  std::set<Unit> units;
  for (const Expression& value : values) {
    if (hasDurationUnit(value)) units.insert(value.staticType.unit);
  }
  if (units.size() < 2 || !(areNumbers || units.contains(Unit::kSeconds))) return;
  for (Expression& value : values) {
    if (hasDurationUnit(value) && !isLiteral(value)) value = callOf(kInKnownSeconds, {value});
  }
}

Expression callOf(Function function, std::vector<Expression> arguments, Constants constants,
                  const std::optional<std::vector<std::string>>& spelling) {
  if (function == kIf || function == kCoalesce || function == kAdd || function == kSubtract || function == kDivide)
    convertToCommonUnit(arguments, /*areNumbers=*/function != kIf && function != kCoalesce);
  // A field's own name is a label too.
  if (function == kRedact && namesSecret(arguments[0].name)) constants.numbers = {1};
  if (function == kConcat) {
    for (const Expression& argument : arguments) constants.numbers.push_back(isLiteral(argument.resolved()) ? 1 : 0);
  }
  Expression call{.kind = Expression::Kind::kCall, .function = function, .constants = std::move(constants)};
  std::vector<std::string> parts;
  for (Expression& argument : arguments) {
    parts.push_back(argument.canonical);
    call.addArgument(std::move(argument));
  }
  call.canonical = concat(storedNameOf(function), "(", join(spelling.value_or(parts), ","), storedUnitOf(call), ")");
  call.staticType = staticTypeOf(call);
  return call;
}

Expression rowCallOf(RowFunction function, std::vector<Expression> arguments, StaticType staticType) {
  Expression call{.kind = Expression::Kind::kRowCall, .rowFunction = function, .staticType = staticType};
  call.canonical = concat("row function ", static_cast<int>(function));
  for (Expression& argument : arguments) {
    call.canonical += concat("(", argument.canonical, ")");
    call.addArgument(std::move(argument));
  }
  return call;
}

std::optional<Expression> arithmeticOf(Function function, Expression left, Expression right) {
  if (left.number && right.number) return foldConstants(function, left, right);
  std::vector<Expression> operands;
  const bool hasDuration = isDuration(left) || isDuration(right);
  const bool movesTime = left.staticType.isTime() || right.staticType.isTime();
  for (Expression* operand : {&left, &right}) {
    const bool needsUnit = (hasDuration || (movesTime && isFromName(operand->staticType.unit))) &&
                           !isLiteral(*operand) && !operand->staticType.isTime();
    operands.push_back(needsUnit ? callOf(kInKnownSeconds, {*operand}) : std::move(*operand));
  }
  return callOf(function, std::move(operands));
}

// Only the message is in the canonical text, which stored results of patterns already hold.
Expression maskOfMessage() {
  const Expression line = Expression::ofField("_line");
  const Expression message = callOf(kCoalesce, {Expression::ofOptionalField("message"), line});
  return callOf(kMask, {message, line, Expression::ofField(std::string(kLoggedExceptionField))}, {},
                std::vector{message.canonical});
}

void forEachInSeconds(const Expression& expression, const std::function<void(const Expression& part)>& visit) {
  expression.forEach([&](const Expression& part) {
    if (part.isCallOf(kInKnownSeconds) || (part.comparison && part.comparison->usesSeconds())) visit(part.arguments[0]);
  });
}

}  // namespace logmill

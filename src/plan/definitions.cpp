#include "plan/definitions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "format/schema.h"
#include "functions/catalog.h"
#include "functions/geoip.h"
#include "value/column.h"

namespace logmill {
namespace {

// Only defined fields need these derivations. A file's own fields of these names are made in other ways.
constexpr auto kFurtherDerivations = std::to_array<Derivation>({{"pattern", "message", Function::kMask},
                                                                {"method", "request", Function::kMethod},
                                                                {"url", "request", Function::kUrl},
                                                                {"protocol", "request", Function::kProtocol}});

// Converts a duration to the unit that its new name states, if it is made of fields whose names state another.
Expression inUnit(Unit unit, Expression value) {
  const bool hasNamedUnit = value.any([](const Expression& part) { return isFromName(part.staticType.unit); });
  const std::optional<int> exponent = namedSecondsExponent(unit);
  const bool isDuration = value.staticType.unit == Unit::kSeconds || namedSecondsExponent(value.staticType.unit);
  if (!exponent || !hasNamedUnit || !isDuration || value.staticType.unit == unit) return value;
  Decimal factor = kDecimalOne;
  for (int power = *exponent; power < 0; ++power) factor *= 10;
  return callOf(Function::kMultiply,
                {callOf(Function::kInKnownSeconds, {std::move(value)}), Expression::ofNumber({factor})});
}

}  // namespace

void Definitions::add(const std::string& name, Expression value) {
  typed_.push_back(name);
  addWithDerived(name, std::move(value));
}

void Definitions::addArrayItem(const std::string& name, std::size_t array) {
  typed_.push_back(name);
  addWithDerived(name, Expression::ofArrayItem(array, name));
  typed_.pop_back();
}

void Definitions::addWithDerived(const std::string& name, Expression value) {
  if (sameName(name, "duration") && !value.isCallOf(Function::kInSeconds))
    value = callOf(Function::kInSeconds, {std::move(value)});
  const StaticType byName = staticTypeOfField(name);
  Expression field = Expression::named(name, inUnit(byName.unit, std::move(value)));
  field.isDerived = typed_.back() != name && byName.type != KeyType::kPattern;
  if (byName.type != KeyType::kText && byName.type != field.staticType.type) field.staticType = {byName.type};
  if (byName.unit == Unit::kBytes || (isFromName(byName.unit) && field.staticType.unit != Unit::kSeconds))
    field.staticType.unit = byName.unit;
  field.staticType.isList |= byName.isList;
  field.staticType.isLevel |= byName.isLevel;
  if (field.height > kMaxExpressionHeight)
    failUsage("--set: a chain of fields that use each other is more than 1,024 levels deep");
  all_.push_back(field);

  for (const std::span<const Derivation> table : {derivations(), std::span<const Derivation>(kFurtherDerivations)}) {
    for (const Derivation& derivation : table) {
      const auto isOwn = [&](const std::string& typed) { return sameName(typed, derivation.name); };
      if (sameName(derivation.source, name) && std::ranges::none_of(typed_, isOwn))
        addWithDerived(std::string(derivation.name), callOf(derivation.function, {field}));
    }
  }
}

std::optional<Expression> Definitions::find(std::string_view name) const {
  const auto found =
      std::find_if(all_.rbegin(), all_.rend(), [name](const Expression& field) { return sameName(field.name, name); });
  if (found != all_.rend()) return *found;
  const auto item = std::find_if(all_.rbegin(), all_.rend(), [name](const Expression& field) {
    const std::size_t size = field.name.size();
    return field.resolved().kind == Expression::Kind::kArrayItem && field.resolved().member.empty() &&
           name.size() > size + 1 && name[size] == '.' && sameName(field.name, name.substr(0, size));
  });
  if (item == all_.rend()) return std::nullopt;
  return Expression::ofArrayItem(item->resolved().column, std::string(name),
                                 std::string(name.substr(item->name.size() + 1)));
}

std::vector<std::string> Definitions::names() const {
  std::vector<std::string> names(all_.size());
  std::ranges::transform(all_, names.begin(), &Expression::name);
  return names;
}

bool Definitions::masksOwnField(std::size_t index) const {
  const std::string& name = typed_.at(index);
  return find(name).value_or(Expression()).any([&](const Expression& part) {
    const bool isMask =
        part.isCallOf(Function::kNet) || part.isCallOf(Function::kRedact) || part.isCallOf(Function::kReplace);
    return isMask && sameName(part.baseName(), name);
  });
}

// A GeoIP field is looked up from `ip` only when it is bound, so its expression does not show that.
std::vector<bool> Definitions::usedBy(std::span<const Expression> expressions) const {
  std::set<std::string> used;
  const auto note = [&](const Expression& part) {
    if (part.kind == Expression::Kind::kDefined) used.insert(lowerCase(part.name));
  };
  const std::optional<Expression> ip = find("ip");
  for (const Expression& expression : expressions) {
    expression.forEach([&](const Expression& part) {
      note(part);
      if (ip && part.kind == Expression::Kind::kField && geoIpFieldNamed(part.name)) ip->forEach(note);
    });
  }
  std::vector<bool> isUsed;
  isUsed.reserve(typed_.size());
  for (const std::string& name : typed_) isUsed.push_back(used.contains(lowerCase(name)));
  return isUsed;
}

Expression expressionOf(VisitField field) {
  using enum VisitField;
  const auto column = static_cast<std::size_t>(field);
  Expression leaf{.kind = Expression::Kind::kVisitField,
                  .name = std::string(field == kVisitorNumber ? "#" : kVisitFields.at(column)),
                  .column = column};
  leaf.canonical = concat("visit(", leaf.name, ")");
  if (field == kTime) leaf.staticType = {KeyType::kTime};
  if (field == kLength) leaf.staticType = {KeyType::kNumber, Unit::kSeconds};
  if (field == kViews || field == kStep) leaf.staticType = {KeyType::kNumber};
  return leaf;
}

Definitions fieldsOfVisit() {
  Definitions fields;
  for (std::size_t column = 1; column < kVisitFields.size(); ++column)
    fields.add(std::string(kVisitFields.at(column)), expressionOf(static_cast<VisitField>(column)));
  return fields;
}

}  // namespace logmill

#include "format/field.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {

Field namedField(const std::string& name) { return {name, {.kind = Slot::Kind::kNamed, .name = name}}; }

Field pairField(const std::string& name) { return {name, {.kind = Slot::Kind::kPair, .name = name}}; }

Field numberedField(std::string name, std::size_t number) { return {std::move(name), {Slot::Kind::kNumbered, number}}; }

Field derive(std::string name, Function function, Fields sources, Constants constants) {
  const Field::Presence presence = sources.front().presence;
  if (sources.front().isNeverLogged()) return {.name = std::move(name), .presence = presence};
  return {std::move(name), {}, function, std::move(sources), std::move(constants), presence};
}

Field filledIn(const Field& field, const Field& fallback) {
  Field both = field.isNeverLogged() ? fallback : derive(field.name, Function::kFirstPresent, {field, fallback});
  both.name = field.name;
  both.presence = field.isNeverLogged() ? fallback.presence : std::min(field.presence, fallback.presence);
  both.isWeb = field.isWeb;
  both.isTime = field.isTime;
  return both;
}

void setField(Fields& fields, Field field) {
  const auto old = std::ranges::find(fields, field.name, &Field::name);
  (old != fields.end() ? *old : fields.emplace_back()) = std::move(field);
}

Field inSeconds(std::string name, Field source, int exponent) {
  Field field = derive(std::move(name), Function::kSeconds, {std::move(source)}, {.numbers = {exponent}});
  field.secondsExponent = 0;
  return field;
}

std::optional<int> noAnswerCodeOf(const Field& field) {
  using enum Function;
  if (field.isNeverLogged()) return std::nullopt;
  if (field.isWeb && field.name == "status") return 0;
  if (field.function == kFirstPresent) return noAnswerCodeOf(field.sources.front());
  const bool isTimer =
      field.function == kSeconds || field.function == kTotalSeconds || field.function == kUnlessUnanswered;
  return isTimer ? std::optional(-1) : std::nullopt;
}

std::string identityOf(const Field& field) {
  if (!field.function)
    return concat(static_cast<int>(field.slot.kind), ":", field.slot.number, ":", field.slot.name.size(), ":",
                  field.slot.name, ":", join(field.slot.otherNames, ","));
  std::string identity = concat(static_cast<int>(*field.function), "(");
  for (const Field& source : field.sources) identity += identityOf(source) + ",";
  for (const int number : field.constants.numbers) identity += concat(number, ",");
  return concat(identity, join(field.constants.texts, ","), ")");
}

bool sameName(std::string_view a, std::string_view b) {
  if (!a.empty() && !b.empty() && isLetter(a[0]) && isLetter(b[0]) && lowerAscii(a[0]) != lowerAscii(b[0]))
    return false;
  a = trim(a);
  b = trim(b);
  return equalIgnoringCase(a, b) || (!isAllAscii(a) && lowerCase(a) == lowerCase(b));
}

const Field* fieldNamed(const Fields& fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end())
    found = std::ranges::find_if(fields, [name](const Field& each) { return sameName(name, each.name); });
  return found == fields.end() ? nullptr : &*found;
}

std::size_t columnNumber(std::string_view name) {
  std::size_t number = 0;
  if ((consume(name, "c") || consume(name, "C")) && isDigits(name)) std::from_chars(name.data(), endOf(name), number);
  return number;
}

}  // namespace logmill

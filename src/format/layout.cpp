#include "format/layout.h"

#include <set>

#include "base/text.h"
#include "format/derived.h"

namespace logmill {

std::size_t columnNumber(std::string_view name) {
  constexpr std::size_t kMostDigits = 18;
  if (!(consume(name, "c") || consume(name, "C")) || !isDigits(name) || name.size() > kMostDigits) return 0;
  return std::stoull(std::string(name));
}

bool sameName(std::string_view a, std::string_view b) {
  a = trim(a);
  b = trim(b);
  const auto allAscii = [](std::string_view name) { return std::all_of(name.begin(), name.end(), isAscii); };
  return equalIgnoringCase(a, b) || (!allAscii(a) && lowerCase(a) == lowerCase(b));
}

const Field* Layout::listed(std::string_view name) const {
  auto found = std::find_if(fields.begin(), fields.end(), [name](const Field& field) { return field.name == name; });
  if (found == fields.end()) {
    found = std::find_if(fields.begin(), fields.end(), [name](const Field& f) { return sameName(name, f.name); });
  }
  return found == fields.end() ? nullptr : &*found;
}

std::optional<Field> Layout::derived(std::string_view name) const {
  for (const Derivation& derivation : derivations()) {
    if (!sameName(name, derivation.name)) continue;
    const Field* direct = listed(derivation.source);
    const std::optional<Field> source = direct != nullptr ? std::optional(*direct) : derived(derivation.source);
    if (source) return derive(std::string(derivation.name), derivation.transform(), {*source});
  }
  return std::nullopt;
}

std::optional<Field> Layout::find(std::string_view name) const {
  if (const Field* field = listed(name)) return *field;
  if (const std::size_t number = columnNumber(name); number > 0 && columns > 0) {
    return Field{.name = std::string(name), .native = concat(number)};
  }
  if (std::optional<Field> field = derived(name)) return field;
  if (!isOpen) return std::nullopt;
  // Columns that a file names have numbers, so an open layout with columns cannot hold any other name.
  return Field{
      .name = std::string(name), .native = columns > 0 ? "" : std::string(name), .presence = Field::Presence::kIfSpelt};
}

std::optional<Field> Layout::findLogged(std::string_view name) const {
  const Field* direct = listed(name);
  const std::optional<Field> field = direct != nullptr ? std::optional(*direct) : derived(name);
  return field && !field->isNeverLogged() ? field : std::nullopt;
}

std::optional<Field> Layout::timeField() const {
  const Field* time = listed("time");
  if (time != nullptr && time->isTime) return *time;
  const Field* date = listed("date");
  if (time != nullptr && date != nullptr) return derive("time", joinDateAndClock(), {*date, *time});
  for (const std::string_view name : {"timestamp", "@timestamp", "ts", "datetime", "date_time", "date time", "time",
                                      "time_iso8601", "time_local", "created_at", "date", "day"}) {
    if (const Field* field = listed(name)) return *field;
  }
  return std::nullopt;
}

std::vector<std::string> Layout::fieldNames() const {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Field& field : fields) {
    if (!field.isNeverLogged() && !field.name.empty() && seen.insert(field.name).second) names.push_back(field.name);
  }
  if (names.empty()) {
    for (std::size_t number = 1; number <= columns; ++number) names.push_back(concat("c", number));
  }
  for (const Derivation& derivation : derivations()) {
    if (findLogged(derivation.name) && seen.insert(derivation.name).second) names.emplace_back(derivation.name);
  }
  return names;
}

std::string Layout::signature() const {
  std::string text = concat(format, " ", columns, " ", static_cast<int>(decimalMark), " ", isUnstructured);
  appendString(text, details);
  appendString(text, header);
  for (const Field& field : fields) appendString(text, field.name);
  return text;
}

}  // namespace logmill

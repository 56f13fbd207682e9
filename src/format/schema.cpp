#include "format/schema.h"

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "value/written_time.h"

namespace logmill {
namespace {

constexpr auto kDerivations = std::to_array<Derivation>({
    {"path", "url", Function::kPath},
    {"query", "url", Function::kQuery},
    {"route", "path", Function::kRoute},
    {"page", "path", Function::kPage},
    {"ua", "user_agent", Function::kFirstPresent},
    {"ua", "http_user_agent", Function::kFirstPresent},
    {"bot", "ua", Function::kBot},
    {"browser", "ua", Function::kBrowser},
    {"os", "ua", Function::kOs},
});

std::uint64_t hashOfName(std::string_view name) { return checksum(lowerCase(trim(name))); }

}  // namespace

std::span<const Derivation> derivations() { return kDerivations; }

bool givesField(std::string_view source, std::string_view name) {
  return sameName(source, name) || std::ranges::any_of(kDerivations, [&](const Derivation& d) {
           return sameName(d.name, name) && givesField(source, d.source);
         });
}

void Schema::indexNames() {
  byName_.clear();
  byName_.reserve(fields_.size());
  for (const Field& field : fields_) byName_.emplace_back(hashOfName(field.name), byName_.size());
  std::ranges::sort(byName_);
}

const Field* Schema::listed(std::string_view name) const {
  const std::uint64_t hash = hashOfName(name);
  const Field* similar = nullptr;
  for (auto at = std::ranges::lower_bound(byName_, std::pair(hash, std::size_t{0}));
       at != byName_.end() && at->first == hash; ++at) {
    const Field& field = fields_[at->second];
    if (field.name == name) return &field;
    if (similar == nullptr && sameName(name, field.name)) similar = &field;
  }
  return similar;
}

void Schema::addFolders(std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (logs(name)) continue;
    const Field folder{name, {.kind = Slot::Kind::kFolder, .name = name}};
    const std::optional<Field> own = find(name);
    set(own ? filledIn(*own, folder) : folder);
  }
}

void Schema::addWebWords() {
  if (isWeb()) return;
  const Schema plain = *this;
  for (const std::string_view word : kWebWords) {
    Field field = (word == "time" ? plain.timeField() : plain.find(word)).value_or(Field());
    if (field.isNeverLogged()) field.presence = Field::Presence::kIfLogged;
    field.name = word;
    field.isWeb = true;
    field.isTime |= word == "time";
    if (word == "duration" && field.presence != Field::Presence::kAlways) field.secondsExponent = 0;
    setField(fields_, std::move(field));
  }
  indexNames();
}

bool Schema::isWeb() const { return std::ranges::any_of(fields_, &Field::isWeb); }

bool Schema::isUnstructured() const {
  const bool hasDelimiter =
      fileFormat_.isTable() && fileFormat_.width > 1 && fileFormat_.dialect.delimiter != Dialect::kBlanks;
  return (fileFormat_.format == "text" || fileFormat_.isTable()) && !hasDelimiter && fileFormat_.names.empty();
}

std::optional<Field> Schema::listedOrDerived(std::string_view name) const {
  if (const Field* field = listed(name)) return *field;
  for (const Derivation& derivation : kDerivations) {
    if (!sameName(name, derivation.name)) continue;
    if (const std::optional<Field> source = listedOrDerived(derivation.source)) {
      return derive(std::string(derivation.name), derivation.function, {*source});
    }
  }
  return std::nullopt;
}

std::optional<Field> Schema::find(std::string_view name) const {
  if (std::optional<Field> field = listedOrDerived(name)) return field;
  if (const std::size_t number = columnNumber(name); number > 0) {
    return Field{std::string(name), {fileFormat_.isTable() ? Slot::Kind::kNumbered : Slot::Kind::kWord, number - 1}};
  }
  if (sameName(name, "_source")) return Field{.name = "_source", .presence = Field::Presence::kIfLogged};
  if (sameName(name, "repeats")) {
    const Field* const logged = listed(kRepeatsField);
    return Field{
        .name = "repeats", .function = Function::kOneIfMissing, .sources = {logged != nullptr ? *logged : Field()}};
  }
  if (!traits_.isOpen && !traits_.hasPairs) return std::nullopt;
  Field field = traits_.hasPairs ? pairField(std::string(name)) : namedField(std::string(name));
  // A table gets new fields only with a new header, which makes a new file format.
  if (fileFormat_.isTable()) field.slot = {};
  field.presence = Field::Presence::kUnverified;
  return field;
}

bool Schema::logs(std::string_view name) const {
  const std::optional<Field> field = listedOrDerived(name);
  return (field && !field->isNeverLogged()) || isUserDefined(name);
}

bool Schema::isUserDefined(std::string_view name) const {
  return std::ranges::any_of(userDefined_, [name](const std::string& defined) { return sameName(defined, name); });
}

std::optional<Field> Schema::timeField() const {
  const Field* time = listed("time");
  if (time != nullptr && time->isTime) return *time;
  const Field* date = listed("date");
  if (time != nullptr && date != nullptr) return derive("time", Function::kJoinDateAndClock, {*date, *time});
  for (const std::string_view name : kTimeNames) {
    const Field* const field = listed(name);
    if (field == nullptr) continue;
    for (const std::string_view ofClock : {"clock", "time_of_day"}) {
      const Field* const clock = isAmong(name, {"date", "day"}) ? listed(ofClock) : nullptr;
      if (clock != nullptr) return derive("time", Function::kJoinDateAndClock, {*field, *clock});
    }
    return *field;
  }
  return std::nullopt;
}

std::optional<Field> Schema::inZoneOfItsName(const Field& time) const {
  const Slot& slot = time.function == Function::kJoinDateAndClock ? time.sources.back().slot : time.slot;
  const bool isColumn =
      slot.kind == Slot::Kind::kNumbered && fileFormat_.isTable() && slot.number < fileFormat_.names.size();
  std::string_view name = trim(isColumn ? fileFormat_.names[slot.number] : slot.name);
  if ((name.ends_with(')') || name.ends_with(']')) && name.find_last_of("([") != kNotFound)
    name = trim(between(&name[name.find_last_of("([") + 1], endOf(name) - 1));
  else if (name.size() > 3 && isListed(lowerCase(name.substr(name.size() - 3)), "utc gmt"))
    name = "UTC";
  else
    return std::nullopt;
  const std::optional<WrittenTime> example = readWrittenTime(concat("2000-01-01 00:00:00 ", name));
  if (!example || !example->hasZone()) return std::nullopt;
  Field zoned = derive(time.name, Function::kJoinTimeAndZone, {time});
  zoned.constants.texts = {std::string(name)};
  zoned.isTime = time.isTime;
  return zoned;
}

// The zone field is not applied to `created_at` or to a time that was found by its values. A table of people may give
// each person's zone beside the time at which they joined, and that time is not in that zone.
std::optional<Field> Schema::zonedTimeField() const {
  std::optional<Field> time = timeField();
  if (std::optional<Field> zoned = time ? inZoneOfItsName(*time) : std::nullopt) return zoned;
  if (!time || time->isNeverLogged() || fileFormat_.timeSlot || sameName(time->name, "created_at") ||
      time->slot.name == "created_at")
    return time;
  for (const std::string_view name : {"tz", "timezone", "time_zone", "utc_offset"}) {
    const Field* const zone = listed(name);
    if (zone == nullptr || zone->slot.kind == Slot::Kind::kPair) continue;
    Field zoned = derive(time->name, Function::kJoinTimeAndZone, {*time, *zone});
    zoned.isTime = time->isTime;
    return zoned;
  }
  return time;
}

std::vector<std::string> Schema::fieldNames() const {
  std::vector<std::string> names;
  for (std::size_t number = 1; fileFormat_.names.empty() && number <= fileFormat_.width; ++number)
    names.push_back(concat("c", number));
  std::set<std::string> seen = {"", std::string(kRestField), std::string(kUnknownLevelField),
                                std::string(kRepeatsField)};
  const auto add = [&](const Field& field) {
    if (!field.isNeverLogged() && field.presence != Field::Presence::kUnverified && seen.insert(field.name).second)
      names.push_back(field.name);
  };
  std::ranges::for_each(fields_, add);
  for (const Derivation& derivation : kDerivations) add(listedOrDerived(derivation.name).value_or(Field()));
  return names;
}

DecimalMark Schema::decimalMarkOf(const Slot& slot) const {
  const bool hasOwn = slot.kind == Slot::Kind::kNumbered && slot.number < fileFormat_.columnMarks.size();
  return hasOwn ? fileFormat_.columnMarks[slot.number] : fileFormat_.decimalMark;
}

}  // namespace logmill

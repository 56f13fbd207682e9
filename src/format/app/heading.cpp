#include "format/app/heading.h"

#include <algorithm>
#include <array>

#include "value/written_time.h"

namespace logmill {
namespace {

std::size_t digitsAt(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
}

// Of +01:00 or -0500, which a space may stand before. After one, two digits alone could be the message's, so they count
// only as PostgreSQL has them, before a bracket.
std::size_t offsetSizeAt(std::string_view text) {
  const std::size_t sign = text.starts_with(' ') ? 1 : 0;
  if (text.size() < sign + 3 || (text[sign] != '+' && text[sign] != '-')) return 0;
  const std::size_t digits = digitsAt(text, sign + 1);
  const std::string_view after = text.substr(sign + 1 + digits);
  if (digits == 2 && after.starts_with(':') && digitsAt(after, 1) == 2) return sign + 6;
  return digits == 4 || (digits == 2 && (sign == 0 || after.starts_with(" ["))) ? sign + 1 + digits : 0;
}

// What follows the clock and is still a part of the time.
std::string_view afterZone(std::string_view text) {
  if (consume(text, "Z")) return text;
  if (text.size() < 3) return text;
  if (text[0] == ' ' && text[1] >= 'A' && text[1] <= 'Z') {
    if (text[2] == 'M' && (text[1] == 'A' || text[1] == 'P') && (text.size() == 3 || !isLetter(text[3])))
      return afterZone(text.substr(3));
    const std::string_view word = between(&text[1], std::find_if_not(&text[1], endOf(text.substr(0, 6)), isLetter));
    if (!isZoneAbbreviation(word)) return text;
    text.remove_prefix(1 + word.size());
  }
  return text.substr(offsetSizeAt(text));
}

std::optional<Level> levelOfRedisMark(std::string_view text) {
  constexpr std::array kLevels = {Level::kDebug, Level::kInfo, Level::kNotice, Level::kWarn};
  const std::size_t place =
      text.size() > 2 && text[0] == ' ' && text[2] == ' ' ? std::string_view(".-*#").find(text[1]) : kNotFound;
  return place == kNotFound ? std::nullopt : std::optional(kLevels.at(place));
}

}  // namespace

std::string_view withoutLeadingMarks(std::string_view text) {
  const auto skip = [&text](std::string_view bytes) {
    text.remove_prefix(std::min(text.find_first_not_of(bytes), text.size()));
  };
  skip(" \t");
  if (text.starts_with(']') || text.starts_with(')') || text.starts_with('>')) text.remove_prefix(1);
  skip(" \t:,|");
  if (consume(text, "- ") || consume(text, "-- :")) skip(" ");
  return text;
}

HeadingReader::AfterClock HeadingReader::readAnew(std::string_view text, const RecordStart& start) {
  std::string_view rest = isLayoutGiven_ ? text : afterZone(text);
  const std::size_t zoneEnd = text.size() - rest.size();
  // Ruby names its level again, behind the process.
  if (start.level && !rest.starts_with(" #")) return {zoneEnd, start.level, zoneEnd};
  if (const std::optional<Level> level = start.isOfRedis ? levelOfRedisMark(rest) : std::nullopt)
    return {zoneEnd, level, zoneEnd + 2};
  if (const std::optional<FoundLevel> found = findLevel(rest, hasLevels_ ? levelPlace_ : LevelPlace::kFirstWord)) {
    const AfterClock after{zoneEnd, found->level, zoneEnd + found->end};
    memo_.remember(text, zoneEnd + found->seen, after);
    return after;
  }
  // java.util.logging puts the level and the message on a second line.
  takeUntil(rest, '\n');
  const std::optional<FoundLevel> below = hasLevels_ ? findLevel(rest, LevelPlace::kFirstWord) : std::nullopt;
  if (below && rest.find(':') == below->end && rest[1] <= 'Z')
    return {zoneEnd, below->level, text.size() - rest.size() + below->end};
  return {zoneEnd, start.level, zoneEnd};
}

}  // namespace logmill

#include "value/timestamp.h"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <utility>

#include "base/bytes.h"
#include "base/text/byte_ranges.h"
#include "base/text/text.h"
#include "value/decimal.h"
#include "value/number.h"
#include "value/zone_names.h"

namespace logmill {
namespace {

template <typename InYear>
std::optional<Instant> inLatestYear(std::int64_t writtenBy, InYear inYear) {
  constexpr std::int64_t kYearsToALeapDay = 9;
  const Instant latest = (writtenBy + kSecondsPerDay) * kMicrosPerSecond;
  const std::int64_t newest = Zone().wallClock(latest).year() + 1;
  for (std::int64_t year = newest; year >= newest - kYearsToALeapDay; --year) {
    if (const std::optional<Instant> instant = inYear(year); instant && *instant <= latest) return instant;
  }
  return std::nullopt;
}

// A number too small to be in 1973 is rejected, because it is more likely a spreadsheet's count of days.
std::optional<Instant> readEpochNumber(std::string_view text) {
  std::optional<Decimal> value = contains(text, ",") ? readNumber(text, DecimalMark::kComma) : parseNumber(text);
  for (int step = 0; value && step < 4; ++step, *value /= 1000) {
    if (*value >= wholeDecimal(100'000'000) && *value < wholeDecimal(10'000'000'000)) {
      return static_cast<Instant>(*value / 1000);
    }
  }
  return std::nullopt;
}

// The TAI64N labels of daemontools count from 2^62, and are ten seconds ahead of the system's clock.
std::optional<Instant> readTai64(std::string_view text) {
  std::uint32_t seconds = 0;
  std::uint32_t nanos = 0;
  if (!consume(text, "@40000000") || text.size() != 16 || !std::ranges::all_of(text, isHexDigit)) return std::nullopt;
  std::from_chars(text.data(), text.data() + 8, seconds, 16);
  std::from_chars(text.data() + 8, endOf(text), nanos, 16);
  return (Instant{seconds} - 10) * kMicrosPerSecond + nanos / 1000;
}

// Returns the digits in the value of a member of a small JSON object, whether or not the value is in quotes.
std::string_view digitsOfMember(std::string_view object, std::string_view name) {
  const std::size_t at = object.find(name);
  if (at == kNotFound) return "";
  object.remove_prefix(std::min(object.find_first_not_of("\": ", at + name.size()), object.size()));
  return between(object.data(), std::find_if_not(object.data(), endOf(object), isDigit));
}

// Parses a Timestamp of Protocol Buffers, such as {"seconds":1709287200,"nanos":5}.
std::optional<Instant> readSecondsAndNanos(std::string_view object) {
  const std::optional<Instant> seconds = readEpochNumber(digitsOfMember(object, "\"seconds\""));
  const std::string_view digits = digitsOfMember(object, "\"nanos\"");
  std::uint32_t nanos = 0;
  std::from_chars(digits.data(), endOf(digits), nanos);
  return seconds ? std::optional(*seconds + nanos / 1000) : std::nullopt;
}

// A run of digits is a date only if it starts with 19 or 20, as 20240301100000 does. Ten digits are a date and an hour
// only if they would be in the future as a count of seconds.
bool spellsDate(std::string_view text, const WrittenTime& time) {
  static const std::int64_t kNow = std::time(nullptr);
  if (!isDigits(text.substr(0, 8))) return true;
  std::int64_t seconds = 0;
  std::from_chars(text.data(), endOf(text), seconds);
  return (time.year / 100 == 19 || time.year / 100 == 20) && (text.size() != 10 || seconds > kNow);
}

// Compares two short texts of the same size inline, because a call of memcmp would cost more than the comparison.
bool areEqual(const char* a, const char* b, std::size_t size) {
  using Word = std::uint64_t;
  if (size < sizeof(Word)) return std::equal(a, a + size, b, [](char x, char y) { return x == y; });
  Word difference = load<Word>(a + size - sizeof(Word)) ^ load<Word>(b + size - sizeof(Word));
  for (std::size_t at = 0; at + sizeof(Word) < size; at += sizeof(Word))
    difference |= load<Word>(a + at) ^ load<Word>(b + at);
  return difference == 0;
}

// Converts two digits, which a decimal mark and more digits may follow.
std::int64_t microsInSeconds(std::string_view seconds) {
  const std::int64_t whole = ((seconds[0] - '0') * 10 + seconds[1] - '0') * kMicrosPerSecond;
  return seconds.size() > 3 ? whole + microsOf(seconds.substr(3)) : whole;
}

}  // namespace

std::optional<Instant> readEpochTime(std::string_view text) {
  if (text.starts_with('@')) return readTai64(text);
  if (text.starts_with('{')) return readSecondsAndNanos(text);
  // .NET may put the writer's offset after the count, and auditd a serial number. Neither changes the instant.
  if (consume(text, "/Date(") || consume(text, "audit(")) text = text.substr(0, text.find_first_of("+-:)"));
  return readEpochNumber(text);
}

TimeParser::TimeParser(Zone zone, const Options& options)
    : zone_(std::move(zone)),
      zoneOfDays_(options.zoneOfDays.value_or(zone_)),
      others_(options.others),
      dateOrder_(options.dateOrder),
      isZoneGiven_(options.isZoneGiven) {
  if (!options.layout.empty()) layout_.emplace(options.layout);
}

std::int64_t TimeParser::microsInLastMinute(std::string_view text) const {
  const std::size_t tail = lastText_.size() - secondsEnd_;
  if (secondsBegin_ == 0 || text.size() < secondsBegin_ + 2 + tail) return -1;
  if (!areEqual(text.data(), lastText_.data(), secondsBegin_) ||
      !areEqual(endOf(text) - tail, lastText_.data() + secondsEnd_, tail))
    return -1;
  const std::string_view seconds = between(text.data() + secondsBegin_, endOf(text) - tail);
  if (seconds[0] < '0' || seconds[0] > '5' || !isDigit(seconds[1])) return -1;
  // The tail could be read as a fraction after bare seconds, so both texts must have one, or neither.
  if (secondsEnd_ == secondsBegin_ + 2) return seconds.size() == 2 ? microsInSeconds(seconds) : -1;
  if (seconds.size() < 4 || seconds[2] != lastText_[secondsBegin_ + 2] || !isDigits(seconds.substr(3))) return -1;
  return microsInSeconds(seconds);
}

std::size_t TimeParser::readSameMinute(std::string_view model, const Column& in, Rows rows, Column& out) const {
  using Vector = ByteRanges::Vector;
  std::array<ByteRanges, 3> ranges;
  if (secondsBegin_ == 0 || model.size() > ranges.size() * ByteRanges::kBytes || microsInLastMinute(model) < 0)
    return 0;
  const auto size = static_cast<std::uint8_t>(model.size());
  const auto begin = static_cast<std::uint8_t>(secondsBegin_);
  const auto length = static_cast<std::uint8_t>(size - (lastText_.size() - secondsEnd_) - begin);
  Vector at = ByteRanges::kOffsets;
  for (ByteRanges& range : ranges) {
    const Vector place = at - begin;
    const auto varies = place < length && place != 2;
    range.least = varies ? '0' : load<Vector>(model.data() + at[0]);
    range.width = at >= size ? UINT8_MAX : (place == 0 ? 5 : (varies ? 9 : Vector{}));
    at += ByteRanges::kBytes;
  }
  const Instant minuteStart = minuteStart_;
  for (std::size_t count = 0; count < rows.size(); ++count) {
    const Row row = rows[count];
    if (in.tags[row] != Tag::kText || in.texts[row].size() != size) return count;
    const char* const text = in.texts[row].data();
    Vector misfits{};
    for (std::size_t i = 0; i < ranges.size(); ++i) misfits |= ranges[i].misfitsIn(text + i * ByteRanges::kBytes);
    if (!ByteRanges::isZero(misfits)) return count;
    out.setNumber(row, secondsOf(minuteStart + microsInSeconds({text + begin, length})), Tag::kTime);
  }
  return rows.size();
}

void TimeParser::parseAndRemember(std::string_view text, std::int64_t writtenBy) {
  lastText_ = text;
  lastWrittenBy_ = writtenBy;
  secondsBegin_ = secondsEnd_ = 0;
  unknownZone_.clear();
  last_ = layout_ ? parseByLayout(text, writtenBy) : std::nullopt;
  if (!last_ && (!layout_ || others_ == Others::kRead)) last_ = parseCommon(text, writtenBy);
}

std::optional<Instant> TimeParser::parseByLayout(std::string_view text, std::int64_t writtenBy) {
  const auto inYear = [&](std::int64_t year) {
    const std::optional<WrittenTime> time = layout_->read(text, static_cast<int>(year));
    return time ? instantOf(*time) : std::nullopt;
  };
  hasAssumedYear_ |= !layout_->hasYear();
  return layout_->hasYear() ? inYear(0) : inLatestYear(writtenBy, inYear);
}

std::optional<Instant> TimeParser::parseCommon(std::string_view text, std::int64_t writtenBy) {
  std::string_view bare = trim(text);
  if (bare.starts_with('[') && bare.ends_with(']')) bare = bare.substr(1, bare.size() - 2);
  std::optional<WrittenTime> time = readWrittenTime(bare);
  if (!time || !spellsDate(bare, *time)) return readEpochTime(bare);
  if (time->form.isAmbiguous) time = time->inOrder(dateOrder_);
  const std::optional<Instant> instant = time ? instantIn(*time, writtenBy) : std::nullopt;
  if (!instant) return bare.size() == 10 ? readEpochTime(bare) : std::nullopt;
  const bool hasTwoDigitSeconds = time->secondsEnd >= time->secondsBegin + 2 && isDigit(bare[time->secondsBegin + 1]);
  if (!hasTwoDigitSeconds || layout_) return instant;

  // The assumed year or the zone's offset can change within a minute, though rarely. The fast path is then left off.
  minuteStart_ = *instant - time->second * kMicrosPerSecond - time->micros;
  const auto isInMinute = [&](int second, int micros) {
    time->second = second;
    time->micros = micros;
    return instantIn(*time, writtenBy) == minuteStart_ + second * kMicrosPerSecond + micros;
  };
  const bool isSteady = time->form.hasYear && (time->offsetSeconds || time->year > 1972);
  if (time->second < 60 && (isSteady || (isInMinute(0, 0) && isInMinute(59, kMicrosPerSecond - 1)))) {
    secondsBegin_ = between(text.data(), bare.data()).size() + time->secondsBegin;
    secondsEnd_ = secondsBegin_ + time->secondsEnd - time->secondsBegin;
  }
  unknownZone_.clear();
  return instant;
}

std::optional<Instant> TimeParser::instantIn(WrittenTime time, std::int64_t writtenBy) {
  if (time.year != WrittenTime::kNoYear) return instantOf(time);
  hasAssumedYear_ = true;
  return inLatestYear(writtenBy, [&](std::int64_t year) {
    time.year = static_cast<int>(year);
    return instantOf(time);
  });
}

std::optional<Instant> TimeParser::instantOf(const WrittenTime& time) {
  const absl::CivilDay day(time.year, time.month, time.day);
  if (day.month() != time.month || day.day() != time.day || time.hour > 23 || time.minute > 59 || time.second > 60) {
    return std::nullopt;
  }
  const absl::CivilSecond wallClock(time.year, time.month, time.day, time.hour, time.minute, time.second);
  if (time.offsetSeconds)
    return (wallClock - absl::CivilSecond(1970) - *time.offsetSeconds) * kMicrosPerSecond + time.micros;
  const std::optional<Instant> instant = time.zoneName.empty()
                                             ? (time.form.hasClock ? zone_ : zoneOfDays_).instant(wallClock)
                                             : instantInNamedZone(time.zoneName, wallClock);
  if (!instant) unknownZone_ = time.zoneName;
  return instant ? std::optional(*instant + time.micros) : std::nullopt;
}

// The input's zone is tried first, because it tells which of the zones that share an abbreviation is meant.
std::optional<Instant> TimeParser::instantInNamedZone(std::string_view name, absl::CivilSecond wallClock) {
  const auto byAbbreviation = [&](const Zone& zone) -> std::optional<Instant> {
    const std::optional<int> offset = zone.offsetNamed(name, wallClock);
    if (!offset) return std::nullopt;
    return (wallClock - absl::CivilSecond(1970) - *offset) * kMicrosPerSecond;
  };
  if (const std::optional<Instant> instant = byAbbreviation(zone_)) return instant;

  auto known = namedZones_.find(name);
  if (known == namedZones_.end()) {
    constexpr std::size_t kMostZones = 1000;
    if (namedZones_.size() == kMostZones) namedZones_.clear();
    const std::string_view zone = isZoneArea(name.substr(0, name.find('/'))) ? name : zoneOfAbbreviation(name);
    known = namedZones_.emplace(name, zone.empty() ? std::nullopt : Zone::find(std::string(zone))).first;
  }
  if (const std::optional<Zone>& zone = known->second) return byAbbreviation(*zone).value_or(zone->instant(wallClock));

  // The user's zone is not used if it has an abbreviation of its own and the text has another. Most zones have none.
  const bool isContradicted = isZoneAbbreviation(name) && zone_.hasAbbreviationAt(wallClock);
  return isZoneGiven_ && !isContradicted ? std::optional(zone_.instant(wallClock)) : std::nullopt;
}

}  // namespace logmill

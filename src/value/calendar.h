// Instants, time zones and calendar buckets.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace logmill {

// A point in time, in microseconds since 1970-01-01T00:00:00Z.
using Instant = std::int64_t;
inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kSecondsPerDay = 86400;

constexpr std::int64_t floorDivide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

// A time zone, which converts between instants and wall-clock times.
class Zone {
 public:
  Zone() = default;  // UTC

  // Accepts an IANA name, an offset such as +08:00, a POSIX rule or `local`. Anything else is a usage error.
  static Zone named(const std::string& name);
  // Like `named`, but returns nullopt for an unknown name.
  static std::optional<Zone> find(const std::string& name);

  // Returns a name that `named` accepts.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const absl::TimeZone& rules() const { return rules_; }

  // A time that the clocks skip or repeat takes the offset from before the change.
  [[nodiscard]] Instant instant(absl::CivilSecond wallClock) const;
  [[nodiscard]] absl::CivilSecond wallClock(Instant instant) const;
  // Returns the offset in seconds of UTC, GMT, or an abbreviation that this zone uses within half a year of the time.
  [[nodiscard]] std::optional<int> offsetNamed(std::string_view abbreviation, absl::CivilSecond wallClock) const;
  // Returns whether the zone's abbreviation at that time is letters, as UTC's is. Many zones have only a number.
  [[nodiscard]] bool hasAbbreviationAt(absl::CivilSecond wallClock) const;

  // Returns the first instant at which the clocks show this day.
  [[nodiscard]] Instant startOf(absl::CivilDay day) const;

  // Formats the instant as in 2024-03-01T10:00:00+00:00, with a fraction of a second if it has one.
  [[nodiscard]] std::string format(Instant instant) const;

 private:
  Zone(std::string name, absl::TimeZone rules) : name_(std::move(name)), rules_(rules) {}
  static Zone local();

  std::string name_ = "UTC";
  absl::TimeZone rules_;
};

// The length of a time bucket.
struct Span {
  enum class Unit : std::uint8_t { kSecond, kDay, kWeek, kMonth };
  Unit unit = Unit::kSecond;
  std::int64_t count = 1;
};

struct Bucket {
  Instant start = 0;
  Instant end = 0;  // The start of the next bucket.

  [[nodiscard]] bool holds(Instant instant) const { return instant >= start && instant < end; }
};

// Returns the instant that is `times` spans later. Days, weeks and months keep the time on the zone's clocks, and a day
// that the month lacks becomes its last.
Instant shifted(Instant instant, Span span, std::int64_t times, const Zone& zone);

// Returns the bucket that holds the instant. Buckets follow the zone's wall clock: days begin at midnight, weeks begin
// on Monday, and an hour that the clocks repeat is two buckets.
Bucket bucketOf(Instant instant, Span span, const Zone& zone);

// Parses a POSIX rule, as the variable TZ may hold: CET-1CEST,M3.5.0,M10.5.0/3. Returns nullopt for any other text.
std::optional<absl::TimeZone> zoneOfPosixRule(std::string_view rule);

}  // namespace logmill

#include "value/calendar.h"

#include <absl/time/internal/cctz/include/cctz/zone_info_source.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr absl::CivilSecond kEpoch(1970, 1, 1, 0, 0, 0);

// Parses an offset such as 8, +08, -0530 or +05:30 into seconds.
std::optional<int> offsetSeconds(const std::string& text) {
  std::string sign;
  std::string minutes;
  int hours = 0;
  if (!RE2::FullMatch(text, R"(([-+]?)([01]?\d):?([0-5]\d)?)", &sign, &hours, &minutes)) return std::nullopt;
  return (sign == "-" ? -60 : 60) * (hours * 60 + std::stoi(concat("0", minutes)));
}

std::int64_t floorTo(std::int64_t value, std::int64_t step) { return floorDivide(value, step) * step; }

// Returns the start of the bucket of `length` seconds that holds `second`. A bucket starts whenever the wall clock
// shows a multiple of the length, or jumps over one.
std::int64_t clockBucketStart(std::int64_t second, std::int64_t length, const absl::TimeZone& rules) {
  for (;;) {
    const std::int64_t offset = rules.At(absl::FromUnixSeconds(second)).offset;
    const std::int64_t wallStart = floorTo(second + offset, length);
    const std::int64_t start = wallStart - offset;
    if (rules.At(absl::FromUnixSeconds(start)).offset == offset) return start;
    std::int64_t before = start;
    std::int64_t change = second;
    while (change - before > 1) {
      const std::int64_t middle = before + (change - before) / 2;
      (rules.At(absl::FromUnixSeconds(middle)).offset == offset ? change : before) = middle;
    }
    if (floorTo(rules.At(absl::FromUnixSeconds(before)).cs - kEpoch, length) != wallStart) return change;
    second = before;
  }
}

Bucket clockBucket(std::int64_t second, std::int64_t length, const absl::TimeZone& rules) {
  const std::int64_t start = clockBucketStart(second, length, rules);
  std::int64_t inside = start + length - 1;
  std::int64_t outside = start + length;
  if (clockBucketStart(inside, length, rules) != start || clockBucketStart(outside, length, rules) == start) {
    // The clocks change here, so the bucket is shorter or longer than usual.
    inside = second;
    outside = start + length + 2 * kSecondsPerDay;
    while (outside - inside > 1) {
      const std::int64_t middle = inside + (outside - inside) / 2;
      (clockBucketStart(middle, length, rules) == start ? inside : outside) = middle;
    }
  }
  return {start * kMicrosPerSecond, outside * kMicrosPerSecond};
}

// Returns the bucket of `count` days or months that holds the instant. Buckets are counted from `origin`.
template <typename CivilUnit>
Bucket calendarBucket(Instant instant, CivilUnit origin, std::int64_t count, const Zone& zone) {
  CivilUnit first = origin + floorTo(CivilUnit(zone.wallClock(instant)) - origin, count);
  // Where the clocks go back across midnight, the repeated time belongs to the day that has already begun.
  if (zone.startOf(first + count) <= instant) first += count;
  return {zone.startOf(first), zone.startOf(first + count)};
}

namespace cctz = absl::time_internal::cctz;

constexpr std::string_view kScheme = "posix-rule:";

// Abseil reads a POSIX rule only from the end of a zone file, so it is given a file in memory that has nothing else.
class RuleFile final : public cctz::ZoneInfoSource {
 public:
  // Builds an RFC 8536 file: the 32-bit data, the 64-bit data, and the rule, which applies after the last transition.
  explicit RuleFile(std::string_view rule) {
    using namespace std::string_view_literals;
    constexpr std::string_view kChangeIn1901 = "\xff\xff\xff\xff\x80\0\0\0\0"sv;
    constexpr std::string_view kUtc = "\0\0\0\0\0\0UTC\0"sv;
    std::string header("TZif2");
    header.resize(44);
    header[39] = 1;  // The number of local time types.
    header[43] = 4;  // The size of their abbreviations.
    bytes_ = concat(header, kUtc);
    header[35] = 1;  // The number of transitions.
    bytes_ += concat(header, kChangeIn1901, kUtc, "\n", rule, "\n");
  }

  std::size_t Read(void* to, std::size_t size) override {
    size = bytes_.copy(static_cast<char*>(to), size, read_);
    read_ += size;
    return size;
  }

  int Skip(std::size_t size) override {
    read_ = std::min(read_ + size, bytes_.size());
    return 0;
  }

 private:
  std::string bytes_;
  std::size_t read_ = 0;
};

std::unique_ptr<cctz::ZoneInfoSource> sourceOf(
    const std::string& name, const std::function<std::unique_ptr<cctz::ZoneInfoSource>(const std::string&)>& ofFile) {
  std::string_view rule = name;
  return consume(rule, kScheme) ? std::make_unique<RuleFile>(rule) : ofFile(name);
}

}  // namespace

Zone Zone::named(const std::string& name) {
  if (std::optional<Zone> zone = find(name)) return std::move(*zone);
  failUsage(concat("unknown time zone ", quote(name),
                   "; use a name from the tzdata package, such as Europe/Berlin, or an offset such as +08:00"));
}

std::optional<Zone> Zone::find(const std::string& name) {
  if (name == "local") {
    static const Zone ofProcess = local();
    return ofProcess;
  }
  for (const std::string_view utc : {"UTC", "Etc/UTC", "Z", "GMT", "Etc/GMT"}) {
    if (equalIgnoringCase(name, utc)) return Zone();
  }
  if (name.starts_with('+') || name.starts_with('-')) {
    if (const auto offset = offsetSeconds(name)) return Zone(name, absl::FixedTimeZone(*offset));
  }
  if (const std::optional<absl::TimeZone> rules = zoneOfPosixRule(name)) return Zone(name, *rules);
  absl::TimeZone rules;
  return absl::LoadTimeZone(name, &rules) ? std::optional(Zone(name, rules)) : std::nullopt;
}

Zone Zone::local() {
  if (const char* setting = std::getenv("TZ")) {
    std::string_view name = setting;
    consume(name, ":");
    if (name.empty() || name == "local") return {};
    std::string westward;  // POSIX writes a fixed zone as JST-9, with the opposite sign.
    if (RE2::FullMatch(std::string(name), R"((?:[A-Za-z]{3,}|<[^>]*>)([-+]?[\d:]+))", &westward)) {
      if (const auto offset = offsetSeconds(westward)) {
        if (*offset == 0) return {};
        return named(absl::FormatTime("%Ez", absl::UnixEpoch(), absl::FixedTimeZone(-*offset)));
      }
    }
    if (name != "/etc/localtime") return named(std::string(name));
  }
  std::error_code noLink;
  const std::string target = std::filesystem::read_symlink("/etc/localtime", noLink);
  constexpr std::string_view kFolder = "zoneinfo/";
  if (!std::filesystem::exists("/etc/localtime", noLink)) return {};
  return named(contains(target, kFolder) ? target.substr(target.rfind(kFolder) + kFolder.size()) : "/etc/localtime");
}

Instant Zone::instant(absl::CivilSecond wallClock) const { return absl::ToUnixMicros(rules_.At(wallClock).pre); }

absl::CivilSecond Zone::wallClock(Instant instant) const { return rules_.At(absl::FromUnixMicros(instant)).cs; }

std::optional<int> Zone::offsetNamed(std::string_view abbreviation, absl::CivilSecond wallClock) const {
  if (abbreviation == "UTC" || abbreviation == "GMT" || abbreviation == "Z") return 0;
  for (const int days : {0, -90, 90, -180, 180}) {
    const absl::TimeZone::CivilInfo then = rules_.At(rules_.At(wallClock).pre + absl::Hours(24 * days));
    if (abbreviation == then.zone_abbr) return then.offset;
  }
  return std::nullopt;
}

bool Zone::hasAbbreviationAt(absl::CivilSecond wallClock) const {
  return isLetter(*rules_.At(rules_.At(wallClock).pre).zone_abbr);
}

Instant Zone::startOf(absl::CivilDay day) const { return absl::ToUnixMicros(absl::FromCivil(day, rules_)); }

std::string Zone::format(Instant instant) const {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*S%Ez", absl::FromUnixMicros(instant), rules_);
}

Instant shifted(Instant instant, Span span, std::int64_t times, const Zone& zone) {
  const std::int64_t count = span.count * times;
  if (span.unit == Span::Unit::kSecond) return instant + count * kMicrosPerSecond;
  const absl::CivilSecond wall = zone.wallClock(instant);
  absl::CivilDay day = absl::CivilDay(wall) + count * (span.unit == Span::Unit::kWeek ? 7 : 1);
  if (span.unit == Span::Unit::kMonth) {
    const absl::CivilMonth month = absl::CivilMonth(wall) + count;
    day = std::min(absl::CivilDay(month) + (wall.day() - 1), absl::CivilDay(month + 1) - 1);
  }
  const Instant fraction = instant - floorDivide(instant, kMicrosPerSecond) * kMicrosPerSecond;
  return zone.instant(absl::CivilSecond(day) + (wall - absl::CivilSecond(absl::CivilDay(wall)))) + fraction;
}

Bucket bucketOf(Instant instant, Span span, const Zone& zone) {
  switch (span.unit) {
    case Span::Unit::kSecond:
      return clockBucket(floorDivide(instant, kMicrosPerSecond), span.count, zone.rules());
    case Span::Unit::kDay:
      return calendarBucket(instant, absl::CivilDay(kEpoch), span.count, zone);
    case Span::Unit::kWeek:
      return calendarBucket(instant, absl::CivilDay(1970, 1, 5), 7 * span.count, zone);
    case Span::Unit::kMonth:
      break;
  }
  return calendarBucket(instant, absl::CivilMonth(2000, 1), span.count, zone);
}

std::optional<absl::TimeZone> zoneOfPosixRule(std::string_view rule) {
  absl::TimeZone zone;
  return std::ranges::count(rule, ',') == 2 && absl::LoadTimeZone(concat(kScheme, rule), &zone) ? std::optional(zone)
                                                                                                : std::nullopt;
}

}  // namespace logmill

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): Abseil's hook for other sources of zones.
absl::time_internal::cctz_extension::ZoneInfoSourceFactory
    absl::time_internal::cctz_extension::zone_info_source_factory = logmill::sourceOf;

#include "query/syntax/units.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"
#include "value/timestamp.h"
#include "value/written_time.h"

namespace logmill {
namespace {

// If the text is a time of day, returns that time on the day that is `days` after the day of `near`.
std::optional<Instant> onDay(std::string_view text, const Zone& zone, Instant near, int days) {
  const std::size_t colon = text.find(':');
  if (colon > 2 || !isDigits(text.substr(0, colon))) return std::nullopt;
  const std::string day = absl::FormatCivilTime(absl::CivilDay(zone.wallClock(near)) + days);
  return TimeParser(zone).parse(concat(day, colon == 1 ? " 0" : " ", text));
}

// B, kB, MB and so on are powers of 1000, as are K, M and G alone; KiB and MiB are powers of 1024.
std::optional<Decimal> bytesIn(std::string_view unit) {
  if (equalIgnoringCase(unit, "b")) return kDecimalOne;
  const std::size_t power = std::string_view("kmgtp").find(lowerAscii(unit.front()));
  unit.remove_prefix(1);
  const bool binary = equalIgnoringCase(unit, "ib") || unit == "i";
  if (power == kNotFound || !(binary || unit.empty() || equalIgnoringCase(unit, "b"))) return std::nullopt;
  Decimal size = kDecimalOne;
  for (std::size_t step = 0; step <= power; ++step) size *= binary ? 1024 : 1000;
  return size;
}

// Takes a whole number of at most nine digits, and the letters after it.
std::pair<std::int64_t, std::string_view> takeCountAndUnit(std::string_view& text) {
  const std::string_view digits = between(text.data(), std::find_if_not(text.data(), endOf(text), isDigit));
  const std::string_view unit = between(endOf(digits), std::find_if_not(endOf(digits), endOf(text), isLetter));
  text.remove_prefix(digits.size() + unit.size());
  return {digits.empty() || digits.size() > 9 ? -1 : std::stoll(std::string(digits)), unit};
}

std::optional<Instant> ago(std::string_view text, const Zone& zone, Instant now) {
  constexpr std::int64_t kMostMonths = 12'000;
  constexpr Decimal kLongestAge = wholeDecimal(kMostMonths * 31 * kSecondsPerDay);
  if (text.ends_with(" ago")) text.remove_suffix(4);
  Decimal age = 0;
  if (const std::optional<Quantity> simple = parseQuantity(text); simple && simple->kind == Quantity::Kind::kSeconds) {
    age = simple->value;
    text = "";
  }
  while (!text.empty()) {
    const auto [count, unit] = takeCountAndUnit(text);
    if (const std::optional<Decimal> size = secondsInUnit(unit); size && count >= 0) {
      age += *size * count;
    } else if (unit == "mo" && count >= 0 && count <= kMostMonths && age == 0 && text.empty()) {
      return shifted(now, {Span::Unit::kMonth, count}, -1, zone);
    } else {
      return std::nullopt;
    }
  }
  if (age < 0 || age > kLongestAge) return std::nullopt;
  return now - static_cast<Instant>(age / (kDecimalOne / kMicrosPerSecond));
}

}  // namespace

std::optional<Quantity> parseQuantity(std::string_view text) {
  if (const std::optional<Decimal> plain = parseNumber(text.ends_with('%') ? text.substr(0, text.size() - 1) : text)) {
    return Quantity{*plain};
  }
  const std::size_t unitStart = text.find_first_not_of("+-.0123456789");
  const std::optional<Decimal> number = parseNumber(text.substr(0, unitStart));
  if (!number || unitStart == kNotFound) return std::nullopt;
  const std::optional<Decimal> seconds = secondsInUnit(text.substr(unitStart));
  const std::optional<Decimal> size = seconds ? seconds : bytesIn(text.substr(unitStart));
  Decimal product = 0;
  if (!size || __builtin_mul_overflow(*number, *size, &product)) return std::nullopt;
  return Quantity{divideRounding(product, kDecimalOne), seconds ? Quantity::Kind::kSeconds : Quantity::Kind::kBytes};
}

Span parseSpan(std::string_view option, std::string_view text) {
  constexpr std::int64_t kLargestCount = 100'000;
  std::string_view rest = text;
  const auto [count, unit] = takeCountAndUnit(rest);
  if (rest.empty() && count > 0 && count <= kLargestCount) {
    if (unit == "d") return {Span::Unit::kDay, count};
    if (unit == "w") return {Span::Unit::kWeek, count};
    if (unit == "mo" || unit == "y") return {Span::Unit::kMonth, unit == "y" ? 12 * count : count};
    if (const Decimal size = secondsInUnit(unit).value_or(0); size >= kDecimalOne) {
      const auto seconds = static_cast<std::int64_t>(size / kDecimalOne) * count;
      if (seconds % kSecondsPerDay == 0) return {Span::Unit::kDay, seconds / kSecondsPerDay};
      return {Span::Unit::kSecond, seconds};
    }
  }
  failUsage(concat(option, ": ", quote(text),
                   " is not a span; use a whole number and a unit, as in 1s, 5m, 1h, 1d, 1w or 1mo"));
}

std::optional<absl::CivilMonth> monthNamed(std::string_view text) {
  absl::CivilMonth month;
  const bool isMonth = text.size() == std::string_view("2024-03").size() && isDigits(text.substr(0, 4)) &&
                       absl::ParseCivilTime({text.data(), text.size()}, &month);
  return isMonth ? std::optional(month) : std::nullopt;
}

std::optional<TypedTime> momentIn(std::string_view text, const Zone& zone, Instant now) {
  if (const std::optional<absl::CivilMonth> month = monthNamed(text)) return TypedTime{zone.startOf(*month)};
  if (consume(text, "@")) {
    const std::optional<Decimal> seconds = parseNumber(text);
    return seconds && isInCalendar(*seconds) ? std::optional(TypedTime{instantOf(*seconds)}) : std::nullopt;
  }
  for (const auto& [word, days] : {std::pair("today", 0), std::pair("yesterday", -1)}) {
    std::string_view rest = text;
    if (!equalIgnoringCase(takeUntil(rest, ' '), word)) continue;
    const std::optional<Instant> instant =
        rest.empty() ? zone.startOf(absl::CivilDay(zone.wallClock(now)) + days) : onDay(trim(rest), zone, now, days);
    return instant ? std::optional(TypedTime{*instant, true}) : std::nullopt;
  }
  for (const int days : {1, 0, -1, -2}) {
    if (const std::optional<Instant> instant = onDay(text, zone, now, days); instant && *instant <= now)
      return TypedTime{*instant, true};
  }
  const std::optional<Instant> instant = TimeParser(zone).parse(text, now / kMicrosPerSecond);
  return instant ? std::optional(TypedTime{*instant}) : std::nullopt;
}

std::optional<Instant> parseAge(std::string_view text) {
  const bool isFixed = !text.ends_with("mo") && !text.ends_with("ago");
  const std::optional<Instant> start = isFixed ? ago(text, Zone(), 0) : std::nullopt;
  return start ? std::optional(-*start) : std::nullopt;
}

std::optional<Instant> nextOnClock(std::string_view text, const Zone& zone, Instant start) {
  for (const int days : {-1, 0, 1, 2}) {
    if (const std::optional<Instant> instant = onDay(trim(text), zone, start, days); instant > start) return instant;
  }
  return std::nullopt;
}

TypedTime parseTypedTime(std::string_view option, std::string_view text, const Zone& zone, Instant now) {
  text = trim(text);

  if (equalIgnoringCase(text, "now")) return {now, true};

  if (text.starts_with('+'))
    failUsage(concat(option, ": ", quote(text),
                     " is not a time; an age such as 15m counts back from now, and none counts forward"));
  if (const std::optional<TypedTime> time = momentIn(text, zone, now)) return *time;
  if (const std::optional<Instant> instant = text.empty() ? std::nullopt : ago(text, zone, now))
    return {*instant, true};
  failUsage(concat(option, ": ", quote(text),
                   isAmbiguousDate(text) ? " could have its day or its month first" : " is not a time",
                   "; use 2024-03-01, 2024-03-01T10:00, 10:00, today, yesterday, or an age such as 90m"));
}

}  // namespace logmill

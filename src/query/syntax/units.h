// Parses sizes, durations and times as a user types them.
#pragma once

#include <optional>
#include <string_view>

#include "plan/comparison.h"
#include "value/calendar.h"

namespace logmill {

// Parses a number with an optional unit: 1.5MB, 64KiB, 500ms, 5%.
std::optional<Quantity> parseQuantity(std::string_view text);

// Parses the width of a time bucket or a shift in time, such as 5m, 1h, 1d, 1w or 1mo. Anything else is a usage error.
Span parseSpan(std::string_view option, std::string_view text);

// Parses a length of time such as 90s or 1h30m.
std::optional<Instant> parseAge(std::string_view text);

struct TypedTime {
  Instant instant = 0;
  bool isRelative = false;  // The instant depends on the present time.
};

// Parses a month such as 2024-03.
std::optional<absl::CivilMonth> monthNamed(std::string_view text);

// Parses a point in time: a time of day such as 14:10 (the latest one that is not in the future), `today` or
// `yesterday` with an optional time of day, a month, @1709287200, or any time that a log may hold.
std::optional<TypedTime> momentIn(std::string_view text, const Zone& zone, Instant now);

// Like momentIn, but also accepts `now` and an age such as 90m or 1h30m. Anything else is a usage error.
TypedTime parseTypedTime(std::string_view option, std::string_view text, const Zone& zone, Instant now);

// If the text is a time of day, returns the first instant after `start` that has this time of day.
std::optional<Instant> nextOnClock(std::string_view text, const Zone& zone, Instant start);

}  // namespace logmill

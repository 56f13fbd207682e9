// Sizes, durations and times as a user types them.
#pragma once

#include <optional>
#include <string_view>

#include "plan/comparison.h"
#include "value/calendar.h"

namespace logmill {

// A number, perhaps with a unit: 1.5MB, 64KiB, 500ms, 5%.
std::optional<Quantity> parseQuantity(std::string_view text);

// 5m, 1h, 1d, 1w, 1mo. Anything else is a usage error.
Span parseSpan(std::string_view text);

// A length of time such as 90s or 1h30m.
std::optional<Instant> parseAge(std::string_view text);

struct TypedTime {
  Instant instant = 0;
  bool isRelative = false;  // to the present
};

// The latest 14:10 that is not in the future, today or yesterday with or without a time of day, @1709287200, or any
// time that a log may hold.
std::optional<TypedTime> momentIn(std::string_view text, const Zone& zone, Instant now);

// That, or now, or an age such as 90m or 1h30m. Anything else is a usage error.
TypedTime parseTypedTime(std::string_view option, std::string_view text, const Zone& zone, Instant now);

// The next time after `start` that the clocks show this, if it is a time of day.
std::optional<Instant> nextOnClock(std::string_view text, const Zone& zone, Instant start);

}  // namespace logmill

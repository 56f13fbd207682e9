// Lengths of time as people and programs write them.
#pragma once

#include <optional>
#include <string_view>

#include "value/decimal.h"

namespace logmill {

// Returns the length in seconds of a unit such as ms, min or d.
std::optional<Decimal> secondsInUnit(std::string_view unit);

// Parses a duration with units into seconds: 1.5s, 250 µs, or 1m30s as Go prints it.
std::optional<Decimal> secondsWithUnits(std::string_view text);

}  // namespace logmill

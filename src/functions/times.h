// The parts of a time, on the wall clock of a zone.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "functions/transform.h"
#include "value/calendar.h"

namespace logmill {

// From Monday.
inline constexpr std::array<std::string_view, 7> kWeekdays = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

// The place among those of a name such as mon or Monday.
std::optional<std::size_t> weekdayNamed(std::string_view name);

// 2024-03-01
Transform dateIn(const Zone& zone);

// From 0 to 23.
Transform hourIn(const Zone& zone);

Transform weekdayIn(const Zone& zone);

// As `Zone::format` writes it.
Transform isoTimeIn(const Zone& zone);

// The text of a time with that of a zone after it, if the time has a clock and no zone of its own.
// With only one argument, the zone is `fixedZone`.
Transform joinTimeAndZone(std::string fixedZone);

}  // namespace logmill

// Functions that give the parts of a time, on the wall clock of a zone.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "functions/transform.h"
#include "value/calendar.h"

namespace logmill {

inline constexpr std::array<std::string_view, 7> kWeekdays = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

// Returns the index in kWeekdays of a name such as mon or Monday.
std::optional<std::size_t> weekdayNamed(std::string_view name);

// Gives the date, as in 2024-03-01.
Transform dateIn(const Zone& zone);

// Gives the hour, from 0 to 23.
Transform hourIn(const Zone& zone);

Transform weekdayIn(const Zone& zone);

// Gives the date of the week's Monday.
Transform weekIn(const Zone& zone);

// Gives the month, as in 2024-03.
Transform monthIn(const Zone& zone);

// Gives the number of calendar days from the first argument to the second.
Transform daysBetweenIn(const Zone& zone);

// Gives the time as `Zone::format` writes it.
Transform isoTimeIn(const Zone& zone);

// Appends the zone in the second argument to the text of a time that has a time of day but no zone. If the second
// argument is absent or missing, `fixedZone` is appended.
Transform joinTimeAndZone(std::string fixedZone);

}  // namespace logmill

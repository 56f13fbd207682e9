// Times as a reader wants them. They come as ISO 8601 in the report's zone, so their wall clock is what is shown.
#pragma once

#include <absl/time/civil_time.h>

#include <string>
#include <string_view>

namespace logmill {

absl::CivilSecond wallClockIn(std::string_view isoTime);

// By a strftime layout, always in English. Takes %a %b %d %H %M %S and %Y; %d has no leading zero.
std::string readableTime(absl::CivilSecond time, std::string_view layout);

// 0 for Monday.
std::size_t weekdayIndex(absl::CivilSecond time);
std::string_view weekdayName(std::size_t index);

}  // namespace logmill

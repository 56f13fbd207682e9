// Formats numbers and times for the reader of the report. The page always holds a number's exact value as well.
#pragma once

#include <absl/time/time.h>

#include <string>
#include <string_view>

#include "report/panels/panel.h"
#include "value/column.h"

namespace logmill {

// Formats a number rounded to `places` decimal places, without trailing zeros.
std::string rounded(double value, int places);

// Formats a number in its unit, such as 12,345 or 1.23 MB or 45 ms or 1.2%.
std::string readableNumber(double value, Unit unit);

// Like `readableNumber`, for a panel's value, which may be missing.
std::string readableValue(const PanelValue& value, Unit unit);

// Formats a number in a shorter form for an axis, such as 20k or 1.5 MB.
std::string axisNumber(double value, Unit unit);

// Formats a time with a strftime layout. Names are in English, since the program never sets a locale.
inline std::string readableTime(absl::CivilSecond time, std::string_view layout) {
  return absl::FormatTime(std::string(layout), absl::FromCivil(time, absl::UTCTimeZone()), absl::UTCTimeZone());
}

// Returns the day of the week, with 0 for Monday.
inline std::size_t weekdayIndex(absl::CivilSecond time) { return static_cast<std::size_t>(absl::GetWeekday(time)); }

inline std::string weekdayName(std::size_t index) {
  constexpr absl::CivilDay kMonday(2001, 1, 1);
  return readableTime(kMonday + static_cast<absl::civil_diff_t>(index), "%a");
}

}  // namespace logmill

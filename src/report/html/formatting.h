// Formats texts, numbers and times for the report's page. Every text that comes from a log or from the user enters the
// page through `htmlText`. The page always holds a number's exact value as well as the rounded one.
#pragma once

#include <absl/time/time.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/panels/panel.h"
#include "value/column.h"

namespace logmill {

inline constexpr std::size_t kLongestHtmlText = 320;

// Escapes any bytes for use in an element or a quoted attribute, and spells out control bytes. Output beyond
// `mostBytes` is replaced by an ellipsis, which is what bounds the size of the page.
std::string htmlText(std::string_view text, std::size_t mostBytes = kLongestHtmlText);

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

std::vector<absl::CivilSecond> bucketStarts(const Panel& timeline);

// Returns the shortest `readableTime` layout that tells these buckets apart.
std::string_view bucketLayout(std::span<const absl::CivilSecond> starts, bool logSpansYears);

inline bool isMidnight(absl::CivilSecond time) { return time == absl::CivilDay(time); }

}  // namespace logmill

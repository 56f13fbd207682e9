// Chooses the bucket size and the period that the charts over time show.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "report/panels/panel.h"
#include "value/calendar.h"

namespace logmill {

struct BucketSize {
  std::string_view every;
  std::string_view name;
  std::int64_t seconds;  // 0 for the last size, which suits any span.
};

inline constexpr auto kBucketSizes = std::to_array<BucketSize>({{"5s", "5 seconds", 5},
                                                                {"1m", "minute", 60},
                                                                {"10m", "10 minutes", 600},
                                                                {"1h", "hour", 3600},
                                                                {"1d", "day", kSecondsPerDay},
                                                                {"1mo", "month", 0}});

inline constexpr std::int64_t kMostBuckets = 400;
// A size suits a log that spans up to this many buckets. So a day gets 10 minutes, a fortnight hours, and a year days.
inline constexpr std::int64_t kMostSpanned = 370;

// Only records beyond a pause that is longer than this can be outliers.
inline constexpr Instant kLeastOutlierPause = 7 * kSecondsPerDay * kMicrosPerSecond;

// Returns the smallest bucket size that suits the span, as --every takes it.
std::string_view bucketFor(Instant span);

// Returns the size in words, such as "hour" for 1h.
std::string_view bucketName(std::string_view every);

// Takes the days that have records, and returns them without the outliers at either end. Outliers lie beyond a pause
// that is over a week, and longer than most of the traffic lasts. At each end they are one record, or at most a tenth
// of all records.
std::span<const PanelRow> daysOfTraffic(std::span<const PanelRow> days);

// These two cut a timeline of over kMostBuckets to the stretch with the most records, or to the stretch that ends with
// its last record, and narrow its period to match. They return false if the timeline was short enough.
bool keepBusiestStretch(Panel& timeline);
bool keepLatestStretch(Panel& timeline);

// Returns the period from the first record to the end of the last record's second. Both end rows must have records.
Bucket periodOf(std::span<const PanelRow> rows);

// Returns the row with the most records, or the first such row if there is a tie.
const PanelRow& busiestOf(std::span<const PanelRow> rows);

}  // namespace logmill

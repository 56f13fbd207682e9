#include "report/html/time_axis.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "report/html/formatting.h"
#include "value/calendar.h"

namespace logmill {
namespace {

struct TickStep {
  std::int64_t seconds;
  std::int64_t months;
  std::string_view layout;

  // Returns the number of the step that contains `time`. Steps count from a Monday, so that weeks begin on Monday.
  [[nodiscard]] std::int64_t period(absl::CivilSecond time) const {
    if (months > 0) return floorDivide(absl::CivilMonth(time) - absl::CivilMonth(2000), months);
    return floorDivide(time - absl::CivilSecond(2001), seconds);
  }
};

constexpr std::int64_t kMinute = 60;
constexpr std::int64_t kHour = 3600;
constexpr std::int64_t kDay = kSecondsPerDay;
constexpr auto kTickSteps = std::to_array<TickStep>({
    {5, 0, "%H:%M:%S"},
    {15, 0, "%H:%M:%S"},
    {kMinute, 0, "%H:%M"},
    {2 * kMinute, 0, "%H:%M"},
    {5 * kMinute, 0, "%H:%M"},
    {15 * kMinute, 0, "%H:%M"},
    {30 * kMinute, 0, "%H:%M"},
    {kHour, 0, "%H:%M"},
    {2 * kHour, 0, "%H:%M"},
    {3 * kHour, 0, "%H:%M"},
    {6 * kHour, 0, "%H:%M"},
    {12 * kHour, 0, "%H:%M"},
    {kDay, 0, "%a %-d"},
    {2 * kDay, 0, "%-d %b"},
    {4 * kDay, 0, "%-d %b"},
    {7 * kDay, 0, "%-d %b"},
    {14 * kDay, 0, "%-d %b"},
    {0, 1, "%b %Y"},
    {0, 3, "%b %Y"},
    {0, 6, "%b %Y"},
    {0, 12, "%Y"},
    {0, 24, "%Y"},
    {0, 60, "%Y"},
    {0, 120, "%Y"},
});

bool isMidnight(absl::CivilSecond time) { return time == absl::CivilDay(time); }

}  // namespace

std::vector<absl::CivilSecond> bucketStarts(const Panel& timeline) {
  std::vector<absl::CivilSecond> starts;
  starts.reserve(timeline.rows.size());
  for (const PanelRow& row : timeline.rows) starts.push_back(row.key.wallClock);
  return starts;
}

std::vector<TimeTick> timeTicks(std::span<const absl::CivilSecond> starts, std::size_t most) {
  for (const TickStep& step : kTickSteps) {
    std::vector<TimeTick> ticks;
    for (std::size_t at = 0; at < starts.size() && ticks.size() <= most; ++at) {
      const absl::CivilSecond start = starts[at];
      if (step.period(start) == step.period(at > 0 ? starts[at - 1] : start - 1)) continue;
      const bool namesDay = step.layout.starts_with("%H") && isMidnight(start);
      ticks.push_back({at, readableTime(start, namesDay ? "%-d %b" : step.layout)});
    }
    if (ticks.size() <= most) return ticks;
  }
  return {};
}

std::string_view bucketLayout(std::span<const absl::CivilSecond> starts) {
  const auto all = [&](auto holds) { return std::all_of(starts.begin(), starts.end(), holds); };
  const bool spansYears = starts.front().year() != starts.back().year();
  if (!all([](absl::CivilSecond time) { return time.second() == 0; }))
    return spansYears ? "%a %-d %b %Y %H:%M:%S" : "%a %-d %b %H:%M:%S";
  if (!all(isMidnight) || starts.size() == 1) return spansYears ? "%a %-d %b %Y %H:%M" : "%a %-d %b %H:%M";
  return all([](absl::CivilSecond time) { return time.day() == 1; }) ? "%b %Y" : "%a %-d %b %Y";
}

}  // namespace logmill

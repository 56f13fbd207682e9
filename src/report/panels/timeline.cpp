#include "report/panels/timeline.h"

#include <algorithm>
#include <vector>

#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

Instant startOf(const PanelRow& row) { return instantOf(row.key.number); }

void keepStretch(Panel& timeline, std::ptrdiff_t first) {
  const std::span<const PanelRow> all = timeline.rows;
  std::span<const PanelRow> kept = all.subspan(static_cast<std::size_t>(first), kMostBuckets);
  while (kept.size() > 1 && kept.front().records() == 0) kept = kept.subspan(1);
  while (kept.size() > 1 && kept.back().records() == 0) kept = kept.first(kept.size() - 1);
  timeline.period =
      kept[0].records() > 0 ? periodOf(kept) : Bucket{startOf(kept[0]), startOf(kept[0]) + kMicrosPerSecond};
  timeline.rows = std::vector(kept.begin(), kept.end());
}

}  // namespace

std::string_view bucketFor(Instant span) {
  return std::find_if(kBucketSizes.begin(), kBucketSizes.end() - 1,
                      [span](const BucketSize& size) { return span <= size.seconds * kMicrosPerSecond * kMostSpanned; })
      ->every;
}

std::string_view bucketName(std::string_view every) {
  const auto* const size = std::ranges::find(kBucketSizes, every, &BucketSize::every);
  return size != kBucketSizes.end() ? size->name : every;
}

bool keepBusiestStretch(Panel& timeline) {
  std::vector<PanelRow>& rows = timeline.rows;
  if (std::ssize(rows) <= kMostBuckets) return false;
  auto best = rows.begin();
  Decimal gain = 0;  // How many more records the stretch from `first` has than that from `best`.
  for (auto first = rows.begin() + 1; first <= rows.end() - kMostBuckets; ++first) {
    gain += first[kMostBuckets - 1].records() - first[-1].records();
    if (gain > 0) {
      best = first;
      gain = 0;
    }
  }
  keepStretch(timeline, best - rows.begin());
  return true;
}

bool keepLatestStretch(Panel& timeline) {
  if (std::ssize(timeline.rows) <= kMostBuckets) return false;
  // --until may lie long after the last record.
  std::ptrdiff_t end = std::ssize(timeline.rows);
  while (end > kMostBuckets && timeline.rows.begin()[end - 1].records() == 0) --end;
  keepStretch(timeline, end - kMostBuckets);
  return true;
}

std::span<const PanelRow> daysOfTraffic(std::span<const PanelRow> days) {
  Decimal all = 0;
  for (const PanelRow& day : days) all += day.records();
  const Decimal few = std::max(kDecimalOne * Decimal{all > 2 * kDecimalOne ? 1 : 0}, all / 10);
  std::size_t first = 0;
  std::size_t last = days.size() - 1;
  for (Decimal before = 0; (before += days[first].records()) <= few;) ++first;
  for (Decimal after = 0; (after += days[last].records()) <= few;) --last;
  const Instant longest = std::max(kLeastOutlierPause, startOf(days[last]) - startOf(days[first]));
  const auto pauseBefore = [&](std::size_t day) {
    return periodOf(days.subspan(day, 1)).start - periodOf(days.subspan(day - 1, 1)).end;
  };
  while (first > 0 && pauseBefore(first) <= longest) --first;
  while (last + 1 < days.size() && pauseBefore(last + 1) <= longest) ++last;
  return days.subspan(first, last + 1 - first);
}

Bucket periodOf(std::span<const PanelRow> rows) {
  const auto secondOf = [](const PanelValue& time) {
    return floorDivide(instantOf(time.number), kMicrosPerSecond) * kMicrosPerSecond;
  };
  return {instantOf(rows.front().values.end()[-2].number), secondOf(rows.back().values.back()) + kMicrosPerSecond};
}

const PanelRow& busiestOf(std::span<const PanelRow> rows) {
  return *std::ranges::max_element(rows, {}, &PanelRow::records);
}

}  // namespace logmill

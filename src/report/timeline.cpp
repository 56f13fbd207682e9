#include "report/timeline.h"

#include "report/numbers.h"

namespace logmill {

std::size_t bucketSizeFor(Instant span) {
  // A whole day still gets minutes in tens, a fortnight hours and a year days.
  constexpr std::int64_t kMostSpanned = 370;
  std::size_t size = 0;
  while (size + 1 < kBucketSizes.size() && span > kBucketSizes.at(size).seconds * kMicrosPerSecond * kMostSpanned)
    ++size;
  return size;
}

bool keepBusiestStretch(Panel& timeline) {
  std::vector<PanelRow>& rows = timeline.rows;
  if (std::ssize(rows) <= kMostBuckets) return false;
  const auto requests = [](auto row) { return numberIn(row->values.front()); };
  auto best = rows.begin();
  double gain = 0;  // of the stretch from `first` over the one from `best`
  for (auto first = rows.begin() + 1; first <= rows.end() - kMostBuckets; ++first) {
    gain += requests(first + kMostBuckets - 1) - requests(first - 1);
    if (gain > 0) {
      best = first;
      gain = 0;
    }
  }
  rows = std::vector(best, best + kMostBuckets);
  return true;
}

}  // namespace logmill

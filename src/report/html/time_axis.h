// Chooses the labels of a chart's time axis.
#pragma once

#include <absl/time/civil_time.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/panels/panel.h"

namespace logmill {

std::vector<absl::CivilSecond> bucketStarts(const Panel& timeline);

struct TimeTick {
  std::size_t bucket;
  std::string label;
};

// Returns labels for at most `most` of the buckets, at round times.
std::vector<TimeTick> timeTicks(std::span<const absl::CivilSecond> starts, std::size_t most);

// Returns the shortest `readableTime` layout that tells these buckets apart.
std::string_view bucketLayout(std::span<const absl::CivilSecond> starts);

}  // namespace logmill

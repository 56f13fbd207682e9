// Runs a Session stage, with the Filter and Aggregate stages that follow it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/counters.h"
#include "plan/plan.h"

namespace logmill {

struct GroupedVisits {
  std::unique_ptr<Aggregation> groups;
  Counters pageViews{};  // Each page view is counted under the verdict on its visit.
};

// Returns one result for each plan, from a single sort. The fragments are those of the first plan, and are not changed.
// The other plans must have the same visitor, gap and page views, and use only values that the first plan carries.
std::vector<GroupedVisits> groupVisits(Aggregation& fragments, std::span<const Plan> plans);

}  // namespace logmill

// From the fragments of visits to the groups of the query on them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/counters.h"
#include "plan/result_schema.h"

namespace logmill {

struct GroupedVisits {
  ResultSchema schema;
  std::unique_ptr<Aggregation> groups;
  // Each page view, under what became of its visit.
  Counters pageViews{};
};

// For each of the shapes, in one walk. The fragments are those of the first, and stay as they are. The others must need
// no more of a page view, and have the same visitor, gap and filters.
std::vector<GroupedVisits> groupVisits(Aggregation& fragments, std::span<const ResultSchema* const> schemas);

}  // namespace logmill

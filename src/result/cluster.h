// Runs a Cluster stage, which turns masks into patterns by merging those that differ only in a name.
#pragma once

#include <memory>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"

namespace logmill {

// Returns the groups with a pattern for each mask, and consumes `groups`. Returns null instead if there is no mask.
std::unique_ptr<Aggregation> clusterPatterns(Aggregation& groups, const ResultSchema& schema);

}  // namespace logmill

// From masks to patterns: masks that differ only in a name become one.
#pragma once

#include <memory>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"

namespace logmill {

// The same groups with a pattern in place of each mask. Null if there is no mask, and otherwise `groups` is spent.
std::unique_ptr<Aggregation> clusterPatterns(Aggregation& groups, const ResultSchema& schema);

}  // namespace logmill

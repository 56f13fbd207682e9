// The fields that `explain` tries.
#pragma once

#include <vector>

#include "format/schema.h"
#include "plan/expression.h"
#include "query/parsed_query.h"

namespace logmill {

// All that a file has which could be a cause: not times, sizes or durations, and nothing that is a part or another name
// of what the condition reads. Each is titled as it can be typed.
std::vector<Key> suspectsIn(const Schema& schema, const ScanOptions& records, const Expression& condition);

}  // namespace logmill

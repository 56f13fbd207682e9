// The fields that `explain` tries.
#pragma once

#include <vector>

#include "format/schema.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/scan_options.h"

namespace logmill {

// All that a file has which could be a cause: not times, sizes or durations, and nothing that is a part or another name
// of what the condition reads. Each is titled as it can be typed.
std::vector<Key> candidateFieldsIn(const Schema& schema, const ScanOptions& scan, const Expression& condition);

}  // namespace logmill

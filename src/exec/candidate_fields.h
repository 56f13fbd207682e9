// Chooses the fields that `explain` tries.
#pragma once

#include <vector>

#include "format/schema.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/scan_options.h"

namespace logmill {

// Returns each field of a file that could be a cause of the condition. That excludes times, sizes and durations, and
// any part or alias of a field that the condition reads. Each title is spelt so that it can be typed in a query.
std::vector<Key> candidateFieldsIn(const Schema& schema, const ScanOptions& scan, const Expression& condition);

}  // namespace logmill

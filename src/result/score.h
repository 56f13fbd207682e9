// Runs a Score stage, which keeps the values that are more common among the matching records than chance would make
// them.
#pragma once

#include <set>
#include <string>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "plan/result_schema.h"
#include "result/rows.h"

namespace logmill {

// `groups` must be finalized. A row's slots are its two counts and the strength of the evidence, followed by the same
// for all records, from which shares are computed. If all records match or none does, a note is added.
RowSource scoredRows(Aggregation& groups, const ResultSchema& schema, const ResourceBudget& budget,
                     std::set<std::string>& notes);

}  // namespace logmill

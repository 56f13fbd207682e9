// The rows of `explain`: the values that are more common among the matching records than chance would make them.
#pragma once

#include <set>
#include <string>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "plan/result_schema.h"
#include "result/rows.h"

namespace logmill {

// Of a settled aggregation whose shape is a contrast. A row's slots are its two counts and the strength of the
// evidence, and then the same for all records, which its shares are of. Where one side has no records, there is a note.
RowSource scoredRows(Aggregation& groups, const ResultSchema& schema, const ResourceBudget& budget,
                        std::set<std::string>& notes);

}  // namespace logmill

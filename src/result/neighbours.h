// What share(), running() and change() need beside a row. A query without them takes neither step.
#pragma once

#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "plan/result_schema.h"
#include "result/rows.h"

namespace logmill {

// Each row with the aggregates of its whole in further slots.
RowSource withWholes(RowSource rows, RowSource wholes, const ResultSchema& schema, std::vector<std::size_t> keys,
                     const ResourceBudget& budget);

// On one thread: the rows of each series together, and in time order.
RowSource inSeriesOrder(RowSource rows, const ResultSchema& schema, const ResourceBudget& budget);

// Of the key of a shape that has buckets: what all rows of its series have in common.
std::string_view seriesOf(std::string_view key, const ResultSchema& schema);

}  // namespace logmill

// From a row for each group to a row for each whole, with its groups side by side.
#pragma once

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "plan/result_schema.h"
#include "query/ranking.h"
#include "result/pivot_columns.h"
#include "result/rows.h"

namespace logmill {

// A row has the key of its whole. Its slots are the whole's aggregates, a cell for each column, and an empty cell.
RowSource pivoted(RowSource groups, RowSource wholes, const ResultSchema& schema, const Ranking& ranking,
                  const PivotColumns& columns, const ResourceBudget& budget);

// Gives every whole a group in each column. Only share(), running() and change() need that.
void addEmptyCells(Aggregation& groups, Aggregation& wholes, const ResultSchema& schema, std::size_t key,
                   const PivotColumns& columns);

}  // namespace logmill

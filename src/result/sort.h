// Runs a Sort stage, the last of a result: it computes the columns, and tests, sorts, cuts and writes the rows.
#pragma once

#include <cstdint>
#include <optional>

#include "aggregate/resource_budget.h"
#include "output/result.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/executor.h"
#include "result/pivot.h"
#include "result/rows.h"
#include "value/calendar.h"

namespace logmill {

struct SortInput {
  const ResultSchema& schema;
  const SortStage& stage;
  RowSource rows;
  ResultHeader header;
  const PivotColumns* columns;  // Null unless the rows are those of a pivot.
  Bucket buckets;               // This and `mostRows` are as in RowSelection.
  std::optional<std::uint64_t> mostRows;
  ResourceBudget budget;
};

void writeSorted(const SortInput& input, RowWriter& writer, ResultStats& stats);

}  // namespace logmill

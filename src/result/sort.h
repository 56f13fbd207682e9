// Runs a Sort stage, the last of a result: it computes the columns, and tests, sorts, cuts and writes the rows.
#pragma once

#include <optional>

#include "aggregate/resource_budget.h"
#include "output/result.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/executor.h"
#include "result/pivot.h"
#include "result/rows.h"

namespace logmill {

struct SortInput {
  const ResultSchema& schema;
  const SortStage& stage;
  RowSource rows;
  const PivotColumns* columns;             // Null unless the rows are those of a pivot.
  std::optional<ResultHeader::Bars> bars;  // Set if an earlier stage has chosen what the bars show.
  const RowSelection& selection;
  ResourceBudget budget;
};

void writeSorted(const SortInput& input, RowWriter& writer, ResultStats& stats);

}  // namespace logmill

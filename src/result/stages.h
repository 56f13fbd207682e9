// The Cluster, Score and Sort stages, which only the executor runs. Each has a source file of its own.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "output/result.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/executor.h"
#include "result/rows.h"
#include "result/window.h"

namespace logmill {

// Runs a Cluster stage, which turns masks into patterns by merging those that differ only in a name. Returns the merged
// groups, and consumes `groups`. Returns null instead if there is no mask.
std::unique_ptr<Aggregation> clusterPatterns(Aggregation& groups, const ResultSchema& schema);

// Runs a Score stage, which keeps the values that are more common among the matching records than by chance.
// `groups` must be finalized. A row's slots are its two counts and the strength of the evidence, followed by the same
// for all records, from which shares are computed. If all records match or none does, a note is added.
RowSource scoredRows(Aggregation& groups, const ResultSchema& schema, const ResourceBudget& budget,
                     std::set<std::string>& notes);

struct SortInput {
  const ResultSchema& schema;
  const SortStage& stage;
  RowSource rows;
  const PivotColumns* columns;             // Null unless the rows are those of a pivot.
  std::optional<ResultHeader::Bars> bars;  // Set if an earlier stage has chosen what the bars show.
  const RowSelection& selection;
  ResourceBudget budget;
};

// Runs a Sort stage, the last of a result: it computes the columns, and tests, sorts, cuts and writes the rows.
void writeSorted(const SortInput& input, RowWriter& writer, ResultStats& stats);

}  // namespace logmill

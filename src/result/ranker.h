// The last step of a result: its columns are worked out, and its rows are judged, sorted, cut and written.
#pragma once

#include <cstdint>
#include <optional>

#include "aggregate/resource_budget.h"
#include "output/result.h"
#include "plan/result_schema.h"
#include "query/ranking.h"
#include "result/pivot_columns.h"
#include "result/rank.h"
#include "result/rows.h"
#include "value/calendar.h"

namespace logmill {

struct RankerInput {
  const ResultSchema& schema;
  const Ranking& ranking;
  RowSource rows;
  RowSource wholeGroups{};                // if the groups of --per sort by a value
  const PivotColumns* columns = nullptr;  // if the rows are those of a pivot
  Bucket buckets = View().buckets;        // whose rows are wanted

  std::optional<std::uint64_t> mostRows;  // for a terminal
  bool showsShares = false;
  ResourceBudget budget;
};

void writeRanked(const RankerInput& input, RowWriter& writer, ResultStats& outcome);

}  // namespace logmill

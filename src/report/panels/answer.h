// From a panel's groups to its rows.
#pragma once

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"
#include "query/ranking.h"
#include "report/panels/panel.h"

namespace logmill {

inline constexpr std::size_t kMostRanked = 1000;

// The groups are spent, and are of the shape that the ranking is for.
Panel answered(PanelSpec spec, const ResultSchema& schema, const Ranking& ranking, Aggregation& groups);

}  // namespace logmill

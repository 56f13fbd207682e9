// From a panel's groups to its rows.
#pragma once

#include "aggregate/aggregation.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "report/panels/panel.h"
#include "report/panels/spec.h"

namespace logmill {

inline constexpr std::size_t kMostRanked = 1000;

// The groups are spent, and are of the shape that the ranking is for.
Panel answered(PanelSpec spec, const ResultSchema& schema, const SortStage& sort, Aggregation& groups);

}  // namespace logmill

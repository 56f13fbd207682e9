// Plans a query on visits as two groupings: one of page views into fragments, and one of the visits that a Session
// stage makes from those.
#pragma once

#include <vector>

#include "plan/plan.h"
#include "query/parsed_query.h"
#include "query/planner.h"

namespace logmill {

// Plans a query on visits as two groupings: one of page views into fragments, and one of the visits that a Session
// stage makes from those. `filter` and `aggregate` are the query as it would be if each visit were a record. Returns
// the stages from the page views' filter to that aggregate.
std::vector<Stage> planVisits(const ParsedQuery& query, const Preset& preset, FilterStage filter,
                              AggregateStage aggregate);

}  // namespace logmill

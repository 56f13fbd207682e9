// The values that a visit takes from its first page view.
#pragma once

#include <vector>

#include "plan/expression.h"
#include "query/parsed_query.h"
#include "query/query.h"
#include "query/visit_plan.h"

namespace logmill {

// Moves each largest part of the plan's query that a page view alone decides to `plan.carried`, and leaves a leaf in
// its place. It notes the fields of a visit that remain.
void splitOffCarriedValues(VisitPlan& plan, const ParsedQuery& question);

// What must be in seconds for the query on visits to be right, of what a page view gives it.
std::vector<Expression> carriedInSeconds(const Query& onVisits, const ParsedQuery& question);

}  // namespace logmill

#pragma once

#include <string_view>

#include "query/query.h"

namespace logmill {

// Adds the aggregates that --agg lists to the query's shape, and what they read to its arguments.
void addAggregates(std::string_view list, Query& query, Surroundings& surroundings);

}  // namespace logmill

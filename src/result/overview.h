// On a terminal, a series with one more key is shown as a pivot, so that each value can be followed down its column.
#pragma once

#include <memory>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"
#include "query/ranking.h"

namespace logmill {

// Whether that loses nothing that was asked for.
bool isSeriesOfOneKey(const ResultSchema& schema, const Ranking& ranking);

// The groups with as many of the largest values as fit, and the rest as one. Null if all fit, and otherwise
// `aggregation` is spent.
std::unique_ptr<Aggregation> foldedToFit(Aggregation& aggregation, const ResultSchema& schema, std::size_t screenWidth);

}  // namespace logmill

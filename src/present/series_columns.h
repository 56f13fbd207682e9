// On a terminal, a time series with one more key is shown as a pivot, so that each value can be followed down its
// column.
#pragma once

#include <memory>

#include "aggregate/aggregation.h"
#include "plan/plan.h"
#include "plan/result_schema.h"

namespace logmill {

// Whether the result is such a series, and showing it as a pivot loses nothing that was asked for.
bool isSeriesOfOneKey(const ResultSchema& schema, const SortStage& sort);

// Keeps as many of the key's largest values as fit the screen, and merges the rest into one. Returns null if all fit.
// Otherwise `aggregation` is consumed.
std::unique_ptr<Aggregation> mergedToFit(Aggregation& aggregation, const ResultSchema& schema, std::size_t screenWidth);

}  // namespace logmill

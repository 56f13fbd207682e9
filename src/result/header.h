// What a writer is told of a result.
#pragma once

#include <span>
#include <string>

#include "output/result.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/pivot.h"
#include "value/column.h"

namespace logmill {

// Its `rankedTotal` is 0 if there will be one. `cells` is null unless it is a pivot.
ResultHeader headerOf(const ResultSchema& schema, const SortStage& sort, const PivotColumns* cells);

// For a message: path=/a count=2
std::string rowInWords(const ResultHeader& header, std::span<const Value> cells);

}  // namespace logmill

// The functions that `over` computes.
#pragma once

#include <memory>

#include "plan/expression.h"
#include "result/series/cursor.h"

namespace logmill {

// `over` is an expression of kind kOver, whose keys the planner has taken off, and `binder` is the cursor that binds
// it. The last two arguments must outlive the result.
std::unique_ptr<SeriesOperator> makeSeriesOperator(const Expression& over, const SeriesSource& source,
                                                   SeriesCursor& binder);

}  // namespace logmill

// The aggregates that `patterns` and `explain` have beyond those of --agg.
#pragma once

#include <vector>

#include "plan/expression.h"
#include "query/syntax/aggregates.h"
#include "query/syntax/context.h"
#include "query/syntax/value_list.h"

namespace logmill {

// The worst level, and then the trend.
std::vector<AggregateCall> courseOfPatterns(const ParseContext& context);

// As ResultSchema::isContrast describes it.
ValueList contrastOn(const Expression& when);

}  // namespace logmill

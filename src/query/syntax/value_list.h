// The list that --agg takes. It is read twice: first for the aggregates in it, which is all that the records need, and
// then for its columns, once the keys are known. A stored result has the first, and is given the second anew.
#pragma once

#include <string_view>
#include <vector>

#include "plan/result_schema.h"
#include "query/syntax/aggregates.h"
#include "query/syntax/context.h"

namespace logmill {

struct ValueList {
  std::vector<AggregateCall> calls;
  std::vector<ValueColumn> columns;  // with no expressions yet
};

// A mistake is a usage error with a caret, as in the next.
ValueList parseValueList(std::string_view list, ParseContext& context);

// Gives each of the shape's values its expression. It reads no file.
void resolveValues(ResultSchema& schema);

}  // namespace logmill

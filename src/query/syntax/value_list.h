// Parses the list that --agg takes. A mistake is a usage error with a caret.
//
// The list is parsed twice. The first pass finds the aggregates, which are all that reading the records needs. The
// second builds the columns, once the keys are known. A stored result holds the outcome of the first pass, and repeats
// the second.
#pragma once

#include <string_view>
#include <vector>

#include "plan/result_schema.h"
#include "query/syntax/aggregates.h"
#include "query/syntax/context.h"

namespace logmill {

struct ValueList {
  std::vector<AggregateCall> calls;
  std::vector<ValueColumn> columns;  // Their expressions are not set yet.
};

// This is the first pass.
ValueList parseValueList(std::string_view list, ParseContext& context);

// This is the second pass, which gives each of the schema's values its expression. It reads no file.
void resolveValues(ResultSchema& schema);

}  // namespace logmill

// One aggregate, as typed.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

struct AggregateCall {
  Aggregate aggregate;  // Its `spec.argument` is not set yet.
  AggregateArgument source;
};

// Returns the names of the aggregates, for use in messages.
std::vector<std::string> aggregateNames();

// Returns whether the lexer is at `count`, or at an aggregate's name followed by a bracket.
bool startsWithAggregate(Lexer lexer);

// Parses one aggregate. Call it only if startsWithAggregate is true.
AggregateCall parseAggregate(Lexer& lexer, ParseContext& context);

}  // namespace logmill

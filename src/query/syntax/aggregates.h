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
  Aggregate aggregate;  // which has no number for its argument yet
  AggregateArgument source;
};

// For people.
std::vector<std::string> aggregateNames();

// Whether `count`, or an aggregate's name and its bracket, comes next.
bool startsWithAggregate(Lexer lexer);

// Only where one starts. A mistake is a usage error with a caret.
AggregateCall parseAggregate(Lexer& lexer, ParseContext& context);

}  // namespace logmill

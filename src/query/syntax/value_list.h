// Parses the list that --agg takes. A mistake is a usage error with a caret.
//
// The list is parsed twice. The first pass finds the aggregates, which are all that reading the records needs. The
// second builds the columns, once the keys are known. A stored result holds the outcome of the first pass, and repeats
// the second.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

struct AggregateCall {
  Aggregate aggregate;  // Its `spec.argument` is not set yet.
  AggregateArgument argument;
};

// Returns the names of the aggregates, for use in messages.
std::vector<std::string> aggregateNames();

// Returns whether the lexer is at `count`, or at an aggregate's name followed by a bracket.
bool startsWithAggregate(Lexer lexer);

enum class AggregateScope : std::uint8_t {
  kGroup,
  kSeries,  // `first` and `last` need no time, since a series has an order.
};

// Use it only if startsWithAggregate is true.
AggregateCall parseAggregate(Lexer& lexer, ParseContext& context, AggregateScope scope = AggregateScope::kGroup);

struct ValueList {
  std::vector<AggregateCall> calls;
  std::vector<ValueColumn> columns;  // Their expressions are not set yet.
};

// This is the first pass.
ValueList parseValueList(std::string_view list, ParseContext& context);

// This is the second pass, which gives each of the schema's values its expression, and each fixed key its text. It
// reads no file.
void resolveValues(ResultSchema& schema, bool isStored);

}  // namespace logmill

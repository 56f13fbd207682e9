// Parses histogram(f,EDGE,...), which stands for several aggregates: a count for each edge, a sum and a count.
#pragma once

#include <string>
#include <vector>

#include "query/syntax/context.h"
#include "query/syntax/lexer.h"
#include "query/syntax/value_list.h"

namespace logmill {

struct HistogramColumn {
  std::string title;
  AggregateCall call;
};

bool startsWithHistogram(Lexer lexer);

// Also takes an `as NAME` after the call. Each aggregate is typed as the call, followed by its title's ending.
std::vector<HistogramColumn> parseHistogram(Parsing parsing);

}  // namespace logmill

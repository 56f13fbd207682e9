// The arguments of a function, as its row in the table describes them.
#pragma once

#include <string_view>

#include "plan/expression.h"
#include "query/syntax/context.h"

namespace logmill {

// From after the opening bracket to after the closing one. `start` is where the name was.
Expression parseCall(std::string_view name, std::size_t start, Parsing parsing);

}  // namespace logmill

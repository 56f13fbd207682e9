// Comparisons of one value with another.
#pragma once

#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"

namespace logmill {

// Two values are equal as numbers, times or levels if both are such, and otherwise as texts. They have an order only
// as the first three, so any other pair is bad.
Node& bindRelation(Node& left, Node& right, const Expression& comparison, Binder& binder);

}  // namespace logmill

// Binds conditions. A condition's value is true, false or bad. A value that cannot be compared makes the condition bad,
// unless the rest of the condition decides the answer.
#pragma once

#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"

namespace logmill {

// Throws a usage error if a duration such as 500ms is compared with a value whose unit is not known.
Node& bindComparison(const Expression& comparison, Binder& binder);

// Like bindComparison, but compares `value`, and never splits it into list items. `other` is the comparison's second
// argument, or null.
Node& bindComparisonOf(Node& value, Node* other, const Expression& comparison, Binder& binder);

// Binds `not`, `and` or `or`.
Node& bindLogic(const Expression& logic, Binder& binder);

}  // namespace logmill

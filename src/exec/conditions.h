// The nodes of conditions. Their values are true, false or bad: a value that cannot be compared leaves the answer
// open, unless the rest of the condition settles it.
#pragma once

#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"

namespace logmill {

// A unit of time against a value whose unit is not known is a usage error.
Node& bindComparison(const Expression& comparison, Binder& binder);

// The same with another subject, which is taken whole even if it is a list. `other` is its second argument, if it has
// one.
Node& bindComparisonOf(Node& value, Node* other, const Expression& comparison, Binder& binder);

// Of `not`, `and` or `or`.
Node& bindLogic(const Expression& logic, Binder& binder);

}  // namespace logmill

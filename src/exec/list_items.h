// Comparisons with a field that is a list, such as X-Forwarded-For.
#pragma once

#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"

namespace logmill {

// It holds if it does for the whole text, or for any item.
Node& bindAnyItem(Node& list, Node* other, Node& ofWhole, const Expression& comparison, Binder& binder);

}  // namespace logmill

// Parses `AGG over KEYS [within SPAN]`, and the same for prev(), next() and nth. A mistake is a usage error with a
// caret.
#pragma once

#include <optional>

#include "plan/expression.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

// Returns whether the lexer is at the name of such a function, and `over` follows its arguments.
bool startsWithOver(Lexer lexer);

// Parses the next operand if it is one of these.
std::optional<Expression> takeOver(Lexer& lexer, ParseContext& context);

}  // namespace logmill

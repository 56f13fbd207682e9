// Parses conditions, as typed after --where, --having and --fail-if. A mistake is a usage error with a caret.
#pragma once

#include <cstdint>

#include "plan/expression.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

// What ends a value that is not in quotes.
enum class ValueEnd : std::uint8_t { kSpaceOrBracket, kAlsoComma };

// Parses a condition, and stops at the first text that cannot be a part of it.
Expression parseCondition(Parsing parsing, ValueEnd valueEnd = ValueEnd::kSpaceOrBracket);

// Throws a usage error with advice about the unexpected text that follows a condition.
[[noreturn]] void failAfterCondition(Lexer& lexer);

// Parses the whole text of an option as one condition.
Expression parseWholeCondition(Lexer lexer, ParseContext& context, Resolver& resolver = fieldResolver());

}  // namespace logmill

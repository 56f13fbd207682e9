// Conditions, as typed after --where, --having and --fail-if. A mistake is a usage error with a caret.
#pragma once

#include <cstdint>

#include "plan/expression.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

// What ends a value that is not in quotes.
enum class ValueEnd : std::uint8_t { kSpaceOrBracket, kAlsoComma };

// Stops at what cannot be a part of it.
Expression parseCondition(Parsing parsing, ValueEnd valueEnd = ValueEnd::kSpaceOrBracket);

// Fails with advice for what stands after a condition.
[[noreturn]] void failAfterCondition(Lexer& lexer);

// The whole of an option's text.
Expression parseWholeCondition(Lexer lexer, ParseContext& context, Resolver& resolver = fieldResolver());

}  // namespace logmill

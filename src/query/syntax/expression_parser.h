// Fields, functions and arithmetic, as typed. A mistake is a usage error with a caret.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "plan/expression.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

enum class Names : std::uint8_t {
  kOneWord,
  kSpaced,  // a field's name may be several words, up to an operator, `as`, `if` or the end of the list item
};

// It may be only a number or a quoted text.
Expression parseValue(Parsing parsing, Names names);

// Here a number alone is a column.
Expression parseExpression(Parsing parsing, Names names);

// The whole of an option's text.
Expression parseWholeExpression(Lexer lexer, ParseContext& context, Resolver& resolver = fieldResolver());

// Fails unless the list item has ended, with advice for what stands there instead.
void expectEndOfItem(Lexer& lexer, std::string_view alternatives);

// A name after `as`: a word, or anything in quotes.
std::string parseName(Lexer& lexer);

}  // namespace logmill

// Parses fields, function calls and arithmetic. A mistake is a usage error with a caret.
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
  kSpaced,  // A field's name may be several words. It ends at an operator, `as`, `if` or the end of the list item.
};

// Parses an expression, which may also be just a number or a quoted text.
Expression parseValue(Parsing parsing, Names names);

// Parses an expression that is no literal. A number alone refers to a column.
Expression parseExpression(Parsing parsing, Names names);

// Parses one field, call or bracket, and leaves any operator after it.
Expression parseOperand(Parsing parsing);

// Parses the whole text of an option as one expression.
Expression parseWholeExpression(Lexer lexer, ParseContext& context, Resolver& resolver = fieldResolver());

// Throws a usage error, with advice, unless the lexer is at the end of a list item.
void expectEndOfItem(Lexer& lexer, std::string_view alternatives);

// Parses the name after `as`: a word, or anything in quotes.
std::string parseName(Lexer& lexer);

}  // namespace logmill

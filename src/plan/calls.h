// Calls as trees: their spelling in stored results, and what is known of their values.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "functions/catalog.h"
#include "plan/expression.h"

namespace logmill {

// Builds a call. If `spelling` is given, it replaces the arguments between the brackets of the canonical text.
Expression callOf(Function function, std::vector<Expression> arguments, Constants constants = {},
                  const std::optional<std::vector<std::string>>& spelling = std::nullopt);

// Builds a call of + - * or /. Two numbers are folded into one literal, or into nothing on division by 0 or overflow.
// An operand beside a duration such as 500ms is converted to seconds, so binding must know its unit.
std::optional<Expression> arithmeticOf(Function function, Expression left, Expression right);

// Whoever binds it must know its unit.
Expression inKnownSeconds(Expression value);

// Returns the mask of a record's message, or of its line if it has no message.
Expression maskOfMessage();

// Visits each part that is compared or combined with a duration such as 500ms.
void forEachInSeconds(const Expression& expression, const std::function<void(const Expression& part)>& visit);

}  // namespace logmill

// Calls as trees: their spelling in stored results, and what is known of their values.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "functions/catalog.h"
#include "plan/expression.h"

namespace logmill {

// `spelling` is what stands between its brackets, if that is more than its arguments.
Expression callOf(Function function, std::vector<Expression> arguments, Constants constants = {},
                  const std::optional<std::vector<std::string>>& spelling = std::nullopt);

// Of + - * or /. Two literals give one, or nothing if they are divided by 0 or too large. Beside a duration such as
// 500ms, a value is taken in seconds.
std::optional<Expression> arithmeticOf(Function function, Expression left, Expression right);

// Whoever binds it must know its unit.
Expression inKnownSeconds(Expression value);

// The mask of a record's message, or of its line if it has none.
Expression maskOfMessage();

// Visits the parts that are set against a duration such as 500ms.
void forEachInSeconds(const Expression& expression, const std::function<void(const Expression& part)>& visit);

}  // namespace logmill

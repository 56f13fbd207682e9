#pragma once

#include <string_view>

#include "base/rows.h"

namespace logmill {

// Keeps the rows whose text holds the literal in any letter case, and some others, such as those that are not ASCII.
void keepMayHold(std::string_view literal, const Texts& texts, Selection& rows);

}  // namespace logmill

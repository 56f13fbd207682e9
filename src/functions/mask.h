// A message with its values taken out. That needs no other message, so it is the same however the input is split.
// Stored results hold masks, and those of two releases meet in one result, so a change to the rules splits patterns.
#pragma once

#include <string_view>

#include "base/arena.h"

namespace logmill {

inline constexpr std::string_view kWildcard = "<*>";

// Of its first line that is not blank. The text needs its padding.
std::string_view maskOf(std::string_view message, Arena& scratch);

}  // namespace logmill

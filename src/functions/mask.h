// A mask is a log message in which each variable part is replaced with <*>. It depends on no other message, so it is
// the same however the input is split. A pattern is a mask in which further words may be <*>, to cover several masks.
//
// Stored results hold masks, and results from two releases may be merged, so a change to the rules splits patterns.
#pragma once

#include <string_view>

#include "base/arena.h"

namespace logmill {

inline constexpr std::string_view kWildcard = "<*>";

// Returns the mask of the message's first line that is not blank. The message needs its padding.
std::string_view maskOf(std::string_view message, Arena& scratch);

}  // namespace logmill

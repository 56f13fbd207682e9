#pragma once

#include <span>
#include <string>
#include <string_view>

namespace logmill {

// Returns "; did you mean 'x'?" for the candidate that is most like `name`, or an empty string if none is close.
std::string suggestion(std::string_view name, std::span<const std::string> candidates);

}  // namespace logmill

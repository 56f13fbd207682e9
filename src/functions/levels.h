// Levels in fields.
#pragma once

#include <span>

#include "functions/transform.h"

namespace logmill {

// For `levelAmong`, besides the place of a scale in `levelScales()`.
inline constexpr int kNoLevelScale = -1;

// The level that its arguments give, as `chooseLevel` decides it. `scales` has the scale of each, or is empty if none
// has one. In the first case, the first argument is the log's own field `level`.
Transform levelAmong(std::span<const int> scales);

// The level in syslog's priority, which is a number or facility.level.
Transform priorityLevel();

// A level's place in the order of all, as a number. Any other value is missing.
Transform severity();

}  // namespace logmill

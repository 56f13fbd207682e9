// Functions that read a record's level from its fields.
#pragma once

#include <optional>
#include <span>

#include "functions/transform.h"
#include "value/column.h"
#include "value/level.h"

namespace logmill {

// In the `scales` of `levelAmong`, this value stands for an argument that has no scale.
inline constexpr int kNoLevelScale = -1;

// Gives the level that `chooseLevel` picks from the arguments. `scales` has an index into `levelScales()` for each
// argument, and the first argument is then the log's own field `level`. It may be empty if no argument has a scale.
Transform levelAmong(std::span<const int> scales);

// Gives the level in a syslog priority, which is a number or facility.level.
Transform priorityLevel();

// Gives a level's rank as a number, from 0 for trace. A value that is not a level gives a missing value.
Transform severity();
std::optional<Level> levelOfSeverity(const Value& severity);

// Gives the standard name of a level, however it is spelt, and leaves any other text as it is.
Transform levelName();

}  // namespace logmill

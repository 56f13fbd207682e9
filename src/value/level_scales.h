// A table of the numeric scales that loggers use for levels. A number means different things on different scales, so a
// scale applies only where a field's name, or the other names in the log, show which logger wrote it.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "value/level.h"

namespace logmill {

struct LevelScale {
  std::string_view fields;  // The fields that may hold the number, separated by spaces.
  // The other fields that the log must have, with | between alternatives. If empty, the field's own name is enough.
  std::string_view keys;
  // If there are no ranges, the field holds no level, but identifies a logger that omits the level when it is info.
  std::vector<LevelRange> ranges;
  // A JSON record as the logger writes it. The tests parse it, and expect `sampleLevel`.
  std::string_view sample;
  Level sampleLevel = Level::kError;
};

std::span<const LevelScale> levelScales();

// A field that may hold a record's level.
struct LevelSource {
  const LevelScale* scale = nullptr;
  bool printsAsLogged = false;  // True for the log's own field `level`, whose spelling is kept.
};

// Returns the name of a record's level, given the value of each source field. A name takes precedence over a number. A
// value that maps to no level is returned as it is. The result is empty if all the values are missing.
std::string_view chooseLevel(std::span<const std::string_view> values, std::span<const LevelSource> sources);

}  // namespace logmill

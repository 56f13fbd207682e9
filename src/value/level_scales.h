// The numbers that loggers use for levels, as rows of data. One number means different things on different scales, so
// a scale holds only where a field's name, or the other names in the log, show which logger wrote it.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "value/level.h"

namespace logmill {

struct LevelScale {
  std::string_view fields;  // that hold its numbers, with spaces between
  // Names that the log must have too, with | between choices. If there are none, the field's own name is enough.
  std::string_view keys;
  // If there are none, the field holds no level, but shows a logger that leaves the level out where it is info.
  std::vector<LevelRange> ranges;
  // A JSON record as the logger writes it. The tests read it, and expect `sampleLevel`.
  std::string_view sample;
  Level sampleLevel = Level::kError;
};

std::span<const LevelScale> levelScales();

// A field that may hold a record's level.
struct LevelSource {
  const LevelScale* scale = nullptr;
  bool printsAsLogged = false;  // it is the log's own field `level`
};

// The level of a record that has these values in those fields, by our name for it. A name beats a number. A value that
// cannot be placed is returned as it is, and it is empty if there is none.
std::string_view chooseLevel(std::span<const std::string_view> values, std::span<const LevelSource> sources);

}  // namespace logmill

// `time`, `level` and `message` for logs whose records name their fields, whatever they call these.
#pragma once

#include <vector>

#include "format/parser.h"
#include "format/schema.h"
#include "value/level_scales.h"

namespace logmill {

Schema withCommonFields(const Schema& schema);

// For a table: only `level`, and only if a column holds one under another name or on a known scale.
Schema withLevelOfTable(const Schema& schema);

// Where the three are in a record of a log that nothing is known of.

Slot timeSlotOfAnyLog();
Slot messageSlotOfAnyLog();

struct LevelFields {
  std::vector<Slot> slots;
  std::vector<LevelSource> sources;  // one for each
};

LevelFields levelFieldsOfAnyLog();

}  // namespace logmill

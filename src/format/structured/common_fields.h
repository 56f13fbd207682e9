// Provides `time`, `level` and `message` for logs whose records name their fields, whichever names the log uses.
#pragma once

#include <vector>

#include "format/parser.h"
#include "format/schema.h"
#include "value/level.h"

namespace logmill {

Schema withCommonFields(const Schema& schema);

// Returns the schema of records that name their fields, with only the names that the first records have.
Schema namedSchema(const FileFormat& fileFormat);
// Returns namedSchema with the common and web fields added, for formats in which the user chooses the field names.
Schema logSchema(const FileFormat& fileFormat);

// Adds only `level` to a table, and only if a column holds the level under another name or on a known scale.
Schema withLevelOfTable(Schema schema);

// The following functions say where to look for a field when nothing is known about the log.

Slot timeSlotOfAnyLog();
Slot messageSlotOfAnyLog();
Slot exceptionSlotOfAnyLog();

struct LevelFields {
  std::vector<Slot> slots;
  std::vector<LevelSource> sources;  // One for each slot.
};

LevelFields levelFieldsOfAnyLog();

}  // namespace logmill

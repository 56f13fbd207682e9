// Aggregations as blocks of a stored file.
#pragma once

#include <span>
#include <string>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"
#include "store/blocks.h"

namespace logmill {

// A file has one with no name. That of a report has more, each with a name of its own.
struct StoredTable {
  std::string name;
  const ResultSchema* schema;
  Aggregation* groups;  // null if there are to be none
};

// With several writers, each gets the groups whose keys hash to it. It ends their files.
void writeGroups(std::span<const StoredTable> tables, std::span<BlockWriter> writers);

// Adds the rest of the file to the tables of its names.
void readGroups(BlockReader& reader, std::span<const StoredTable> tables);

}  // namespace logmill

// Writes the groups of aggregations as blocks of a stored file, and reads them back.
#pragma once

#include <span>
#include <string>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"
#include "store/blocks.h"

namespace logmill {

// Every file has one table with an empty name. A report's file also has named tables.
struct StoredAggregation {
  std::string name;
  const ResultSchema* schema;
  Aggregation* groups;  // Null if the file must have no groups for this table.
};

// Writes the tables, and then each file's end block. With several writers, each gets the groups whose keys hash to it.
void writeGroups(std::span<const StoredAggregation> tables, std::span<BlockWriter> writers);

// Reads the rest of the file, and adds each stored table's groups to the table with the same name.
void readGroups(BlockReader& reader, std::span<const StoredAggregation> tables);

}  // namespace logmill

// A group table for each worker.
#pragma once

#include <cstdint>
#include <vector>

#include "aggregate/group_table.h"
#include "base/limits.h"

namespace logmill {

// Its alignment keeps workers out of each other's cache lines.
struct alignas(kPadding) WorkerTable : GroupTable {
  using GroupTable::GroupTable;
};

// They all put a key in the same partition.
inline std::vector<WorkerTable> makeWorkerTables(std::size_t workers, std::size_t stateBytes) {
  std::vector<WorkerTable> tables;
  tables.reserve(workers);
  for (const std::uint64_t seed = newSeed(); tables.size() < workers;) tables.emplace_back(stateBytes, seed);
  return tables;
}

}  // namespace logmill

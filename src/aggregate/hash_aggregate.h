// Aggregates any number of groups in bounded memory.
//
// Each worker adds to a table of its own, and may spill it to disk. To visit the groups, each partition's pieces, from
// every table and every spill, are merged into a fresh HashAggregate with another hash, which may spill in turn. Stored
// results are loaded through the same `absorb` as those pieces.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/group_table.h"
#include "aggregate/resource_budget.h"
#include "aggregate/spill_file.h"

namespace logmill {

// Calls for different workers may run concurrently. `visit` and `release` need exclusive access.
class HashAggregate {
 public:
  using Visitor = std::function<void(std::size_t thread, const Groups& groups)>;

  HashAggregate(StateLayout layout, const ResourceBudget& budget, std::size_t depth = 0);

  [[nodiscard]] const StateLayout& layout() const { return layout_; }
  GroupTable& workerTable(std::size_t worker) { return workerTables_[worker]; }

  // Merges `groups`, whose states must have this aggregate's layout, into the worker's table.
  void absorb(std::size_t worker, const Groups& groups);
  void spill(std::size_t worker);

  // Visits each group once, fully merged, in no particular order, and changes none. The merging may use `memory` bytes.
  void visit(std::size_t memory, const Visitor& visitor);
  // Like `visit` but without merging, so a group may be visited in several pieces.
  void visitPieces(const Visitor& visitor);

  void release();

 private:
  // Locates one partition of a spill: its entries as they were in memory, and then the texts that their states hold.
  // Each spill starts with a SpilledTable of these. Keeping those in memory instead would exceed a small memory limit.
  struct SpilledPartition {
    SpillFile::Range range;
    std::uint64_t textBytes = 0;
  };
  using SpilledTable = std::array<SpilledPartition, GroupTable::kPartitions>;

  using BatchVisitor = std::function<void(const Groups&)>;

  [[nodiscard]] std::size_t threadsForVisit() const;
  void visitAlone(std::size_t memory, const Visitor& visitor);
  // Unpacks a block, handing `groups` to `take` whenever it is full.
  void feed(std::string_view block, Groups& groups, const BatchVisitor& take);
  template <typename Visit>
  void forEachText(std::string_view block, Visit visit);
  void forEachPiece(std::size_t partition, const BatchVisitor& take);
  void clearForReuse();

  StateLayout layout_;
  std::string tempDir_;
  std::size_t depth_;
  std::vector<WorkerTable> workerTables_;
  SpillFile spillFile_;
  std::mutex mutex_;
  std::vector<std::uint64_t> spills_;  // The file offset of each spill.
};

}  // namespace logmill

// Groups of any number, in bounded memory.
//
// Each worker adds to a table of its own, and may spill it to disk. To visit the groups, each partition's pieces,
// from every table and every spill, are merged into a fresh Tally with another hash, which may spill in turn. Stored
// results come back in by the same `absorb`.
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
#include "aggregate/worker_tables.h"

namespace logmill {

// Calls for different workers may overlap. `visit` and `release` need it to themselves.
class HashAggregate {
 public:
  using Visitor = std::function<void(std::size_t thread, const Groups& groups)>;

  HashAggregate(StateLayout layout, const ResourceBudget& budget, std::size_t depth = 0);

  [[nodiscard]] const StateLayout& layout() const { return layout_; }
  GroupTable& table(std::size_t worker) { return tables_[worker]; }

  // Merges in states of this layout.
  void absorb(std::size_t worker, const Groups& groups);
  void spill(std::size_t worker);

  // Shows each group once, whole, in no particular order, and leaves them all as they are. Merging uses `memory`.
  void visit(std::size_t memory, const Visitor& visitor);
  // The same without merging, so a group may come in several pieces.
  void visitPieces(const Visitor& visitor);

  void release();

 private:
  // Its entries as they lay in memory, and then the texts that their states hold. A spill starts with a SpilledTable,
  // which in memory would outgrow a small limit.
  struct SpilledPartition {
    SpillFile::Range range;
    std::uint64_t textBytes = 0;
  };
  using SpilledTable = std::array<SpilledPartition, GroupTable::kPartitions>;

  using Taker = std::function<void(const Groups&)>;

  [[nodiscard]] std::size_t threadsForVisit() const;
  void visitAlone(std::size_t memory, const Visitor& visitor);
  // Unpacks a block, handing `groups` to `take` whenever it is full.
  void feed(std::string_view block, Groups& groups, const Taker& take);
  template <typename Visit>
  void forEachText(std::string_view block, Visit visit);
  void forEachPiece(std::size_t partition, const Taker& take);
  void clearForReuse();

  StateLayout layout_;
  std::string tempDir_;
  std::size_t depth_;
  std::vector<WorkerTable> tables_;
  SpillFile spillFile_;
  std::mutex mutex_;
  std::vector<std::uint64_t> spills_;  // where each starts
};

}  // namespace logmill

// Aggregates any number of groups in bounded memory.
//
// Each worker adds to a table of its own. Where workers are many, that table stops growing at about the size of a
// core's cache, when its keys are mostly the frequent ones. Other keys go to a backlog, which is merged now and then
// into shards that all workers share. So a rare key is stored once, and a frequent key needs no lock.
//
// When memory runs out, the tables are spilled to disk. To visit the groups, each partition's pieces, from every table
// and every spill, are merged into a fresh HashAggregate with another hash, which may spill in turn. Stored results are
// loaded through the same `absorb` as those pieces.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/group_table.h"
#include "aggregate/resource_budget.h"
#include "aggregate/spill_file.h"
#include "base/arena.h"
#include "base/limits.h"

namespace logmill {

// Calls for different workers may run concurrently. `visit` and `release` need exclusive access.
class HashAggregate {
 public:
  using Visitor = std::function<void(std::size_t thread, const Groups& groups)>;

  HashAggregate(StateLayout layout, const ResourceBudget& budget, std::size_t depth = 0);

  [[nodiscard]] const StateLayout& layout() const { return layout_; }

  // Sets states[i] to a state of keys[i] that the worker may update until its next call. It need not be the key's only
  // state. Returns the arena for the data that those states point to.
  Arena& findOrAdd(std::size_t worker, std::span<const std::string_view> keys, char** states);
  // These two count what the worker has in memory. Its bytes include an equal part of the shards.
  [[nodiscard]] std::size_t groupsOf(std::size_t worker) const { return workers_[worker].table.size() + sharedGroups_; }
  [[nodiscard]] std::size_t bytesOf(std::size_t worker) const;

  // Merges `groups`, whose states must have this aggregate's layout, into the worker's table.
  void absorb(std::size_t worker, const Groups& groups);
  // Brings `bytesOf(worker)` down to 0. From then on, the workers keep all keys in their own tables.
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

  struct alignas(kPadding) Worker {
    GroupTable table;
    GroupTable backlog;
    std::size_t backlogsMerged = 0;
  };
  struct alignas(kPadding) Shard {
    explicit Shard(GroupTable empty) : table(std::move(empty)) {}

    GroupTable table;
    std::mutex mutex;
  };

  void moveToShards(std::size_t worker, GroupTable& from);
  void moveAllToShards();
  void spillTables(std::span<GroupTable* const> tables);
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
  std::uint64_t seed_ = newSeed();
  std::vector<Worker> workers_;
  std::size_t mostOwnBytes_;  // The size from which a worker's table takes no more keys, if `isSharing_`.
  std::atomic<bool> isSharing_;
  std::deque<Shard> shards_;
  std::shared_mutex allShardsMutex_;  // Workers that add to the shards share it, and a spill of them holds it alone.
  std::atomic<std::size_t> sharedGroups_ = 0;
  std::atomic<std::size_t> sharedBytes_ = 0;
  SpillFile spillFile_;
  std::mutex mutex_;
  std::vector<std::uint64_t> spills_;  // The file offset of each spill.
};

}  // namespace logmill

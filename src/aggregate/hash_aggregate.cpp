#include "aggregate/hash_aggregate.h"

#include <algorithm>
#include <bitset>
#include <iterator>
#include <memory>
#include <utility>

#include "base/bytes.h"
#include "base/parallel.h"
#include "base/rows.h"
#include "base/text/text.h"

namespace logmill {
namespace {

// With fewer groups than this, starting threads costs more than it saves.
constexpr std::size_t kFewestGroupsForThreads = 8192;
constexpr std::size_t kLeastMergeMemory = 256 * kKiB;
// Each level of merging divides the groups by the number of partitions, so only a few huge keys reach this depth.
constexpr std::size_t kDeepestMerge = 4;

constexpr unsigned kShardBits = 6;
constexpr std::size_t kShards = std::size_t{1} << kShardBits;
constexpr std::size_t kPartitionsInShard = GroupTable::kPartitions / kShards;
// A few workers are faster with all keys in their own tables, and a key is then stored only a few times.
constexpr std::size_t kFewestWorkersToShare = 5;
// The workers' tables together may fill the shared cache, but each may at least fill its core's private cache.
constexpr std::size_t kOwnBytesOfAll = 16 * kMiB;
constexpr std::size_t kLeastOwnBytes = 448 * kKiB;
constexpr std::size_t kBacklogBytes = 384 * kKiB;
// The frequent keys change in the course of a log, so a worker starts a new table after this many backlogs.
constexpr std::size_t kBacklogsForTable = 128;

}  // namespace

HashAggregate::HashAggregate(StateLayout layout, const ResourceBudget& budget, std::size_t depth)
    : layout_(std::move(layout)),
      tempDir_(budget.tempDir),
      depth_(depth),
      mostOwnBytes_(std::max(kOwnBytesOfAll / budget.threads, kLeastOwnBytes)),
      isSharing_(budget.threads >= kFewestWorkersToShare && budget.memory / budget.threads > 8 * mostOwnBytes_),
      spillFile_(tempDir_) {
  workers_.reserve(budget.threads);
  while (workers_.size() < budget.threads) workers_.push_back({{layout_.bytes(), seed_}, {layout_.bytes(), seed_}});
  while (isSharing_ && shards_.size() < kShards) shards_.emplace_back(GroupTable(layout_.bytes(), seed_, kShardBits));
}

// The texts of a backlog's states are in the table's arena, so a table whose texts keep growing is also started anew.
Arena& HashAggregate::findOrAdd(std::size_t worker, std::span<const std::string_view> keys, char** states) {
  auto& [table, backlog, backlogsMerged] = workers_[worker];
  if (backlog.entryBytes() > kBacklogBytes && isSharing_) {
    moveToShards(worker, backlog);
    const bool isStale = ++backlogsMerged % kBacklogsForTable == 0 || table.bytes() > 6 * mostOwnBytes_;
    if (isStale) moveToShards(worker, table);
  }
  if (table.entryBytes() > mostOwnBytes_ && isSharing_) {
    table.findOrAppend(keys, states, backlog);
  } else {
    table.findOrAdd(keys, states);
  }
  return table.arena();
}

std::size_t HashAggregate::bytesOf(std::size_t worker) const {
  return workers_[worker].table.bytes() + workers_[worker].backlog.bytes() + sharedBytes_ / workers_.size();
}

void HashAggregate::absorb(std::size_t worker, const Groups& groups) {
  PerRow<char*> states;
  Arena& arena = findOrAdd(worker, std::span(groups.keys).first(groups.size), states.data());
  layout_.merge(states.data(), arena, groups.states.data(), groups.size);
}

// Each worker starts at a different shard. It skips a shard that is locked, and waits for it only in a second round.
void HashAggregate::moveToShards(std::size_t worker, GroupTable& from) {
  const std::shared_lock noSpill(allShardsMutex_);
  std::bitset<kShards> isMoved;
  for (std::size_t turn = 0; from.size() > 0 && !isMoved.all(); ++turn) {
    const std::size_t number = (worker * kShards / workers_.size() + turn) % kShards;
    if (isMoved[number]) continue;
    GroupTable& table = shards_[number].table;
    std::mutex& mutex = shards_[number].mutex;
    const std::unique_lock lock = turn < kShards ? std::unique_lock(mutex, std::try_to_lock) : std::unique_lock(mutex);
    if (!lock) continue;
    const std::size_t groupsBefore = table.size();
    const std::size_t bytesBefore = table.bytes();
    const auto merge = [&](const Groups& groups) {
      PerRow<char*> states;
      table.findOrAdd(std::span(groups.keys).first(groups.size), states.data());
      layout_.merge(states.data(), table.arena(), groups.states.data(), groups.size);
    };
    Groups groups;
    for (std::size_t i = 0; i < kPartitionsInShard; ++i) {
      for (const std::string_view block : from.blocks(number * kPartitionsInShard + i)) feed(block, groups, merge);
    }
    merge(groups);
    isMoved[number] = true;
    if (table.size() == groupsBefore && table.bytes() == bytesBefore) continue;
    sharedGroups_ += table.size() - groupsBefore;
    sharedBytes_ += table.bytes() - bytesBefore;
  }
  from.clear();
}

// Once the shards are in use, this leaves each group in one piece, so that a visit has nothing to merge.
void HashAggregate::moveAllToShards() {
  const auto hasBacklog = [](const Worker& worker) { return worker.backlog.size() > 0; };
  if (!isSharing_ || (sharedGroups_ == 0 && std::ranges::none_of(workers_, hasBacklog))) return;
  forEachInParallel(workers_.size(), workers_.size(), [this](std::size_t, std::size_t worker) {
    for (GroupTable* const table : {&workers_[worker].backlog, &workers_[worker].table}) {
      moveToShards(worker, *table);
      table->release();
    }
  });
}

template <typename Visit>
void HashAggregate::forEachText(std::string_view block, Visit visit) {
  while (!block.empty() && !layout_.textOffsets().empty()) {
    Groups groups;
    workers_[0].table.unpack(block, groups);
    for (const char* state : std::span(groups.states).first(groups.size)) {
      for (const std::size_t offset : layout_.textOffsets())
        visit(*reinterpret_cast<HeldText*>(const_cast<char*>(state) + offset));
    }
  }
}

// Another worker may still be moving groups to the shards. They are then spilled by a later call.
void HashAggregate::spill(std::size_t worker) {
  isSharing_ = false;
  spillTables(std::array{&workers_[worker].backlog, &workers_[worker].table});
  if (sharedBytes_ == 0) return;
  const std::lock_guard lock(allShardsMutex_);
  std::vector<GroupTable*> tables;
  tables.reserve(kShards);
  for (Shard& shard : shards_) tables.push_back(&shard.table);
  spillTables(tables);
  sharedGroups_ = sharedBytes_ = 0;
}

void HashAggregate::spillTables(std::span<GroupTable* const> tables) {
  const auto blocksOf = [tables](std::size_t partition) {
    std::vector<std::string_view> all;
    for (const GroupTable* const table : tables) std::ranges::copy(table->blocks(partition), std::back_inserter(all));
    return all;
  };
  if (std::ranges::any_of(tables, &GroupTable::size)) {
    SpilledTable spilled;
    std::uint64_t total = sizeof spilled;
    for (std::size_t partition = 0; partition < spilled.size(); ++partition) {
      SpilledPartition& piece = spilled[partition];
      for (const std::string_view block : blocksOf(partition)) {
        piece.range.size += block.size();
        forEachText(block, [&](const HeldText& text) { piece.textBytes += text.size; });
      }
      piece.range.size += piece.textBytes;
      piece.range.offset = std::exchange(total, total + piece.range.size);
    }
    const SpillFile::Range whole = spillFile_.claim(total);
    for (SpilledPartition& piece : spilled) piece.range.offset += whole.offset;
    SpillFile::Writer writer(spillFile_, whole);
    writer.write({reinterpret_cast<const char*>(&spilled), sizeof spilled});
    for (std::size_t partition = 0; partition < spilled.size(); ++partition) {
      const std::vector<std::string_view> blocks = blocksOf(partition);
      for (const std::string_view block : blocks) writer.write(block);
      for (const std::string_view block : blocks)
        forEachText(block, [&](const HeldText& text) { writer.write(text.view()); });
    }
    writer.flush();
    const std::lock_guard lock(mutex_);
    spills_.push_back(whole.offset);
  }
  for (GroupTable* const table : tables) table->release();
}

std::size_t HashAggregate::threadsForVisit() const {
  std::size_t held = sharedGroups_;
  for (const Worker& worker : workers_) held += worker.table.size();
  return spills_.empty() && held < kFewestGroupsForThreads ? 1 : workers_.size();
}

void HashAggregate::visit(std::size_t memory, const Visitor& visitor) {
  moveAllToShards();
  // A spill or a backlog may hold a key several times, so it counts as more than one piece.
  std::size_t pieces = 2 * spills_.size() + (sharedGroups_ > 0 ? 1 : 0);
  for (const Worker& worker : workers_) pieces += (worker.table.size() > 0 ? 1 : 0) + 2 * worker.backlog.size();
  const std::size_t threads = threadsForVisit();
  const std::size_t memoryEach = std::max(memory / threads, kLeastMergeMemory);
  std::vector<std::unique_ptr<HashAggregate>> mergers(threads);
  forEachInParallel(threads, pieces > 0 ? GroupTable::kPartitions : 0, [&](std::size_t thread, std::size_t partition) {
    if (pieces == 1) return forEachPiece(partition, [&](const Groups& groups) { visitor(thread, groups); });
    if (!mergers[thread])
      mergers[thread] = std::make_unique<HashAggregate>(layout_, ResourceBudget{1, 0, tempDir_}, depth_ + 1);
    HashAggregate& merger = *mergers[thread];
    forEachPiece(partition, [&](const Groups& groups) {
      merger.absorb(0, groups);
      if (merger.bytesOf(0) > memoryEach && depth_ < kDeepestMerge) merger.spill(0);
    });
    if (!merger.spills_.empty()) merger.spill(0);
    merger.visitAlone(memoryEach, [&](std::size_t, const Groups& groups) { visitor(thread, groups); });
    merger.clearForReuse();
  });
}

void HashAggregate::visitPieces(const Visitor& visitor) {
  moveAllToShards();
  forEachInParallel(threadsForVisit(), GroupTable::kPartitions, [&](std::size_t thread, std::size_t partition) {
    forEachPiece(partition, [&](const Groups& groups) { visitor(thread, groups); });
  });
}

// Like `visit`, for an aggregate with a single worker, where it is faster to fill batches across partitions.
void HashAggregate::visitAlone(std::size_t memory, const Visitor& visitor) {
  if (!spills_.empty()) return visit(memory, visitor);
  Groups groups;
  for (std::size_t partition = 0; partition < GroupTable::kPartitions && workers_[0].table.size() > 0; ++partition) {
    for (const std::string_view block : workers_[0].table.blocks(partition)) {
      feed(block, groups, [&](const Groups& full) { visitor(0, full); });
    }
  }
  if (groups.size > 0) visitor(0, groups);
}

void HashAggregate::feed(std::string_view block, Groups& groups, const BatchVisitor& take) {
  while (!block.empty()) {
    const std::size_t first = groups.size;
    workers_[0].table.unpack(block, groups);
    // The texts lie in the order of the input, and not of the groups, so each would be a cache miss.
    for (const std::size_t offset : layout_.textOffsets()) {
      for (std::size_t i = first; i < groups.size; ++i)
        __builtin_prefetch(load<HeldText>(groups.states[i] + offset).bytes);
    }
    if (groups.size < kBatchRows) continue;
    take(groups);
    groups.size = 0;
  }
}

void HashAggregate::forEachPiece(std::size_t partition, const BatchVisitor& take) {
  Groups groups;
  const auto takeRest = [&] {
    if (groups.size > 0) take(groups);
    groups.size = 0;
  };
  const auto feedFrom = [&](const GroupTable& table) {
    for (const std::string_view block : table.blocks(partition)) feed(block, groups, take);
  };
  for (const Worker& worker : workers_) {
    feedFrom(worker.table);
    feedFrom(worker.backlog);
  }
  if (!shards_.empty()) feedFrom(shards_[partition / kPartitionsInShard].table);
  takeRest();
  std::string buffer;
  for (const std::uint64_t start : spills_) {
    SpilledPartition piece;
    SpillFile::Range range{start + partition * sizeof piece, sizeof piece};
    spillFile_.read(range, reinterpret_cast<char*>(&piece), sizeof piece);
    range = piece.range;
    const std::size_t size = range.size;
    buffer.resize(std::max(buffer.size(), size + kPadding));
    spillFile_.read(range, buffer.data(), size);
    const std::string_view entries(buffer.data(), size - piece.textBytes);
    forEachText(entries, [next = endOf(entries)](HeldText& text) mutable {
      text.bytes = std::exchange(next, next + text.size);
    });
    feed(entries, groups, take);
    takeRest();
  }
}

void HashAggregate::clearForReuse() {
  workers_[0].table.clear();
  spills_.clear();
  spillFile_.clear();
}

void HashAggregate::release() {
  for (Worker& worker : workers_) {
    worker.table.release();
    worker.backlog.release();
  }
  for (Shard& shard : shards_) shard.table.release();
  sharedGroups_ = sharedBytes_ = 0;
  clearForReuse();
}

}  // namespace logmill

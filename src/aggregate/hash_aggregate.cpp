#include "aggregate/hash_aggregate.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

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

}  // namespace

HashAggregate::HashAggregate(StateLayout layout, const ResourceBudget& budget, std::size_t depth)
    : layout_(std::move(layout)),
      tempDir_(budget.tempDir),
      depth_(depth),
      workerTables_(makeWorkerTables(budget.threads, layout_.bytes())),
      spillFile_(tempDir_) {}

void HashAggregate::absorb(std::size_t worker, const Groups& groups) {
  PerRow<char*> states;
  workerTable(worker).findOrAdd(std::span(groups.keys).first(groups.size), states.data());
  for (const auto& [function, offset] : layout_.parts()) {
    function->merge({states.data(), offset, &workerTable(worker).arena()}, {groups.states.data(), offset}, groups.size);
  }
}

template <typename Visit>
void HashAggregate::forEachText(std::string_view block, Visit visit) {
  while (!block.empty() && !layout_.textOffsets().empty()) {
    Groups groups;
    workerTable(0).unpack(block, groups);
    for (const char* state : std::span(groups.states).first(groups.size)) {
      for (const std::size_t offset : layout_.textOffsets())
        visit(*reinterpret_cast<HeldText*>(const_cast<char*>(state) + offset));
    }
  }
}

void HashAggregate::spill(std::size_t worker) {
  GroupTable& source = workerTable(worker);
  if (source.size() > 0) {
    SpilledTable spilled;
    std::uint64_t total = sizeof spilled;
    for (std::size_t partition = 0; partition < spilled.size(); ++partition) {
      SpilledPartition& piece = spilled[partition];
      for (const std::string_view block : source.blocks(partition)) {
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
      const std::vector<std::string_view> blocks = source.blocks(partition);
      for (const std::string_view block : blocks) writer.write(block);
      for (const std::string_view block : blocks)
        forEachText(block, [&](const HeldText& text) { writer.write(text.view()); });
    }
    writer.flush();
    const std::lock_guard lock(mutex_);
    spills_.push_back(whole.offset);
  }
  source.release();
}

std::size_t HashAggregate::threadsForVisit() const {
  std::size_t held = 0;
  for (const GroupTable& table : workerTables_) held += table.size();
  return spills_.empty() && held < kFewestGroupsForThreads ? 1 : workerTables_.size();
}

void HashAggregate::visit(std::size_t memory, const Visitor& visitor) {
  std::size_t pieces = spills_.size();
  for (const GroupTable& table : workerTables_) pieces += table.size() > 0 ? 1 : 0;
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
      if (merger.workerTable(0).bytes() > memoryEach && depth_ < kDeepestMerge) merger.spill(0);
    });
    if (!merger.spills_.empty()) merger.spill(0);
    merger.visitAlone(memoryEach, [&](std::size_t, const Groups& groups) { visitor(thread, groups); });
    merger.clearForReuse();
  });
}

void HashAggregate::visitPieces(const Visitor& visitor) {
  forEachInParallel(threadsForVisit(), GroupTable::kPartitions, [&](std::size_t thread, std::size_t partition) {
    forEachPiece(partition, [&](const Groups& groups) { visitor(thread, groups); });
  });
}

// Like `visit`, for an aggregate with a single worker, where it is faster to fill batches across partitions.
void HashAggregate::visitAlone(std::size_t memory, const Visitor& visitor) {
  if (!spills_.empty()) return visit(memory, visitor);
  Groups groups;
  for (std::size_t partition = 0; partition < GroupTable::kPartitions && workerTable(0).size() > 0; ++partition) {
    for (const std::string_view block : workerTable(0).blocks(partition)) {
      feed(block, groups, [&](const Groups& full) { visitor(0, full); });
    }
  }
  if (groups.size > 0) visitor(0, groups);
}

void HashAggregate::feed(std::string_view block, Groups& groups, const BatchVisitor& take) {
  while (!block.empty()) {
    workerTable(0).unpack(block, groups);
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
  for (const GroupTable& table : workerTables_) {
    for (const std::string_view block : table.blocks(partition)) feed(block, groups, take);
  }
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
  workerTable(0).clear();
  spills_.clear();
  spillFile_.clear();
}

void HashAggregate::release() {
  for (GroupTable& table : workerTables_) table.release();
  clearForReuse();
}

}  // namespace logmill

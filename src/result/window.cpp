#include "result/window.h"

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/rows.h"
#include "plan/group_key.h"
#include "result/partitioned_sorter.h"

namespace logmill {
namespace {

// In a sort key, this byte follows the partition's key, so that the totals come before the rows.
enum class EntryKind : char { kTotals, kRow };

void addEntries(PartitionedSorter& sorter, const RowSource& rows, EntryKind kind, const Partitioning& partitions,
                const ResultSchema& schema) {
  rows([&](std::size_t thread, const RowBatch& batch) {
    std::string partition;
    sorter.add(thread, batch.size, [&](Row row, std::string& key, std::string& payload) {
      partition.clear();
      appendKeyOnly(partition, batch.keys[row], schema, partitions.keys);
      // With the hash in front, most comparisons are decided by the first eight bytes.
      const std::uint64_t hash = checksum(partition, processSeed());
      appendFixed(key, hash);
      appendString(key, partition);
      key += static_cast<char>(kind);
      if (!partitions.totals) appendSortable(key, bucketOfKey(batch.keys[row], schema));
      appendString(payload, batch.keys[row]);
      for (const Value& value : batch.slotsOf(row)) appendValue(payload, value);
      return hash;
    });
  });
}

// A row that was added for an empty bucket has no totals, and gets `ofNoRecords`.
void visitPartitions(Sorter& shard, std::span<const Value> ofNoRecords, PartitionVisitor& visitor) {
  std::optional<std::string_view> current;
  std::vector<Value> totals;
  std::vector<Value> slots;
  Arena texts;
  shard.drain([&](std::string_view sortKey, std::string_view payload) {
    ByteReader order(sortKey.substr(sizeof(std::uint64_t)));
    const std::string_view partition = order.string();
    const bool isRow = order.fixed<EntryKind>() == EntryKind::kRow;
    ByteReader values(payload);
    const std::string_view key = values.string();
    for (slots.clear(); !values.done();) slots.push_back(readValue(values));
    if (current != partition) {
      if (current) visitor.end();
      texts.clear();
      totals.clear();
      for (const Value& value : isRow ? ofNoRecords : std::span<const Value>(slots))
        totals.push_back(copyOf(value, texts));
      visitor.begin(current.emplace(texts.copy(partition)), totals);
    }
    if (isRow) visitor.row(key, slots);
    return true;
  });
  if (current) visitor.end();
}

class TotalsAppender final : public PartitionVisitor {
 public:
  explicit TotalsAppender(Batcher& out) : out_(out) {}

  void begin(std::string_view /*key*/, std::span<const Value> totals) override { totals_ = totals; }
  void row(std::string_view key, std::vector<Value>& slots) override {
    slots.insert(slots.end(), totals_.begin(), totals_.end());
    out_.add(key, slots);
  }

 private:
  Batcher& out_;
  std::span<const Value> totals_;
};

// Where partitions are few, their totals are looked up in memory and the rows need no sort. This matters most for one
// large partition, which a single thread would otherwise have to walk.
class TotalsInMemory {
 public:
  // Returns false if the totals are too large, and leaves them as they are either way.
  bool load(Aggregation& totals, const ResultSchema& schema, std::size_t memory) {
    constexpr std::size_t kMostPartitions = 64 * kKiB;
    constexpr std::size_t kBytesOfEntry = 128;
    if (totals.groupsHeldBy(0) > kMostPartitions) return false;
    std::mutex mutex;
    const std::size_t ofEntry = kBytesOfEntry + schema.aggregates.size() * sizeof(Value);
    std::size_t bytes = 0;
    const auto fits = [&] { return byKey_.size() <= kMostPartitions && bytes <= memory; };
    keptRowsOf(totals, schema)([&](std::size_t /*thread*/, const RowBatch& batch) {
      const std::lock_guard lock(mutex);
      for (Row row = 0; row < batch.size && fits(); ++row) {
        std::vector<Value>& kept = byKey_[std::string(batch.keys[row])];
        bytes += ofEntry + batch.keys[row].size();
        for (const Value& value : batch.slotsOf(row)) bytes += kept.emplace_back(copyOf(value, texts_)).text.size();
      }
    });
    return fits();
  }

  void appendToRows(const PartitionInput& input, std::span<const std::size_t> keys, const RowVisitor& visitor) const {
    const std::vector<Value> ofNoRecords = emptySlots(input.schema);
    std::vector<RowBatch> batches(input.budget.threads);
    input.rows([&](std::size_t thread, const RowBatch& rows) {
      RowBatch& wider = batches[thread];
      wider.size = rows.size;
      wider.width = rows.width + ofNoRecords.size();
      wider.keys = rows.keys;
      wider.slots.clear();
      std::string partition;
      for (Row row = 0; row < rows.size; ++row) {
        partition.clear();
        appendKeyOnly(partition, rows.keys[row], input.schema, keys);
        const auto found = byKey_.find(partition);
        const std::span<const Value> totals = found != byKey_.end() ? found->second : ofNoRecords;
        for (const std::span<const Value> part : {rows.slotsOf(row), totals})
          wider.slots.insert(wider.slots.end(), part.begin(), part.end());
      }
      visitor(thread, wider);
    });
  }

 private:
  TextMap<std::vector<Value>> byKey_;
  Arena texts_;
};

}  // namespace

RowSource byPartition(const Partitioning& partitions, const PartitionInput& input,
                      std::function<std::unique_ptr<PartitionVisitor>(Batcher& out)> makeVisitor) {
  return [&partitions, input, makeVisitor = std::move(makeVisitor)](const RowVisitor& visitor) {
    PartitionedSorter sorter(input.budget, /*isOnePartition=*/partitions.keys.empty());
    addEntries(sorter, input.rows, EntryKind::kRow, partitions, input.schema);
    if (input.totals != nullptr)
      addEntries(sorter, rowsOf(*input.totals, input.schema), EntryKind::kTotals, partitions, input.schema);
    const std::vector<Value> ofNoRecords = input.totals != nullptr ? emptySlots(input.schema) : std::vector<Value>();
    sorter.drain([&](std::size_t thread, std::size_t /*number*/, Sorter& shard) {
      Batcher out(visitor, thread);
      visitPartitions(shard, ofNoRecords, *makeVisitor(out));
      out.flush();
    });
  };
}

RowSource windowed(const WindowStage& stage, const PartitionInput& input) {
  return [&stage, input](const RowVisitor& visitor) {
    if (TotalsInMemory table;
        input.totals != nullptr && table.load(*input.totals, input.schema, input.budget.memory / 4)) {
      input.totals->release();
      return table.appendToRows(input, stage.partitions.keys, visitor);
    }
    byPartition(stage.partitions, input, [](Batcher& out) { return std::make_unique<TotalsAppender>(out); })(visitor);
  };
}

}  // namespace logmill

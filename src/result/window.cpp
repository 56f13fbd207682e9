#include "result/window.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/fill.h"
#include "result/partitioned_sorter.h"
#include "result/row_binder.h"
#include "result/row_order.h"
#include "value/column.h"
#include "value/level.h"

namespace logmill {
namespace {

// Receives whole partitions on one thread, and writes rows to the batcher that it was constructed with.
class PartitionVisitor {
 public:
  virtual ~PartitionVisitor() = default;

  // In `key`, all parts but the partition's own are missing. The key and the totals last until `end` returns.
  virtual void begin(std::string_view key, std::span<const Value> totals) = 0;
  // The visitor may change the slots. Neither they nor the key last beyond the call.
  virtual void row(std::string_view key, std::vector<Value>& slots) = 0;
  virtual void end() {}
};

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

// A row that was added for an empty bucket has no totals, and gets `emptyTotals`.
void visitPartitions(Sorter& shard, std::span<const Value> emptyTotals, PartitionVisitor& visitor) {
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
      for (const Value& value : isRow ? emptyTotals : std::span<const Value>(slots))
        totals.push_back(copyOf(value, texts));
      visitor.begin(current.emplace(texts.copy(partition)), totals);
    }
    if (isRow) visitor.row(key, slots);
    return true;
  });
  if (current) visitor.end();
}

// Sorts the rows into their partitions on all cores, and gives the rows that the visitors write. A partition that has
// totals is visited even if it has no rows. Without totals, a partition's rows come in time order.
RowSource byPartition(const Partitioning& partitions, const PartitionInput& input,
                      std::function<std::unique_ptr<PartitionVisitor>(Batcher& out)> makeVisitor) {
  return [&partitions, input, makeVisitor = std::move(makeVisitor)](const RowVisitor& visitor) {
    PartitionedSorter sorter(input.budget, /*isOnePartition=*/partitions.keys.empty());
    addEntries(sorter, input.rows, EntryKind::kRow, partitions, input.schema);
    if (input.totals != nullptr)
      addEntries(sorter, rowsOf(*input.totals, input.schema), EntryKind::kTotals, partitions, input.schema);
    const std::vector<Value> emptyTotals = input.totals != nullptr ? emptySlots(input.schema) : std::vector<Value>();
    sorter.drain([&](std::size_t thread, std::size_t /*number*/, Sorter& shard) {
      Batcher out(visitor, thread);
      visitPartitions(shard, emptyTotals, *makeVisitor(out));
      out.flush();
    });
  };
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
    const std::size_t entryBytes = kBytesOfEntry + schema.aggregates.size() * sizeof(Value);
    std::size_t bytes = 0;
    const auto fits = [&] { return byKey_.size() <= kMostPartitions && bytes <= memory; };
    keptRowsOf(totals, schema)([&](std::size_t /*thread*/, const RowBatch& batch) {
      const std::lock_guard lock(mutex);
      for (Row row = 0; row < batch.size && fits(); ++row) {
        std::vector<Value>& kept = byKey_[std::string(batch.keys[row])];
        bytes += entryBytes + batch.keys[row].size();
        for (const Value& value : batch.slotsOf(row)) bytes += kept.emplace_back(copyOf(value, texts_)).text.size();
      }
    });
    return fits();
  }

  void appendToRows(const PartitionInput& input, std::span<const std::size_t> keys, const RowVisitor& visitor) const {
    const std::vector<Value> emptyTotals = emptySlots(input.schema);
    std::vector<RowBatch> batches(input.budget.threads);
    input.rows([&](std::size_t thread, const RowBatch& rows) {
      RowBatch& wider = batches[thread];
      wider.size = rows.size;
      wider.width = rows.width + emptyTotals.size();
      wider.keys = rows.keys;
      wider.slots.clear();
      std::string partition;
      for (Row row = 0; row < rows.size; ++row) {
        partition.clear();
        appendKeyOnly(partition, rows.keys[row], input.schema, keys);
        const auto found = byKey_.find(partition);
        const std::span<const Value> totals = found != byKey_.end() ? found->second : emptyTotals;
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

// Computes the schema's one value for each row, and leaves that as the row's only slot.
RowSource asCells(RowSource groups, const ResultSchema& schema, std::size_t threads) {
  return [groups = std::move(groups), &schema, threads](const RowVisitor& visitor) {
    struct ThreadState {
      explicit ThreadState(const ResultSchema& schema)
          : binder(schema, RowBinder::Level::kGroups), value(binder.bindValue(schema.columnAt(schema.keys.size()))) {}
      RowBinder binder;
      RowBinder::Source value;
      RowBatch cells;
    };
    std::vector<std::unique_ptr<ThreadState>> threadStates(threads);
    groups([&](std::size_t thread, const RowBatch& batch) {
      if (!threadStates[thread]) threadStates[thread] = std::make_unique<ThreadState>(schema);
      auto& [binder, value, cells] = *threadStates[thread];
      binder.start(batch);
      cells = {batch.size, 1, batch.keys, {}};
      for (Row row = 0; row < batch.size; ++row) cells.slots.push_back(binder.valueOf(value, row));
      visitor(thread, cells);
    });
  };
}

// Gathers the cells of each partition into one row.
class CellGatherer final : public PartitionVisitor {
 public:
  CellGatherer(const ResultSchema& schema, std::size_t key, const PivotColumns& columns, Batcher& out)
      : schema_(schema),
        key_(key),
        columns_(columns),
        out_(out),
        empty_(schema),
        emptyCell_(empty_.binder().bindValue(schema.columnAt(schema.keys.size()))) {}

  void begin(std::string_view key, std::span<const Value> totals) override {
    texts_.clear();
    rowKey_ = key;
    row_.assign(totals.begin(), totals.end());
    row_.resize(totals.size() + columns_.parts().size() + 1, copyOf(empty_.with(key).valueOf(emptyCell_, 0), texts_));
  }

  void row(std::string_view key, std::vector<Value>& slots) override {
    row_.at(schema_.aggregates.size() + columns_.columnOfPart(partOfKey(key, schema_, key_))) =
        copyOf(slots[0], texts_);
  }

  void end() override { out_.add(rowKey_, row_); }

 private:
  const ResultSchema& schema_;
  std::size_t key_;
  const PivotColumns& columns_;
  Batcher& out_;
  EmptyRow empty_;
  RowBinder::Source emptyCell_;
  std::string_view rowKey_;
  std::vector<Value> row_;
  Arena texts_;
};

}  // namespace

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

PivotColumns::PivotColumns(Aggregation& aggregation, const ResultSchema& schema, std::size_t key)
    : isOfLevels_(staticTypeOfField(schema.keys[key].typed).isLevel) {
  const auto add = [&](std::string_view part) {
    if (!indexes_.contains(part)) indexes_.emplace(part, 0);
    if (indexes_.size() <= kMaxPivotColumns) return;
    failUsage(concat("--pivot: ", quote(schema.keys[key].title), " has more than ", withThousands(kMaxPivotColumns),
                     " values; leave some out with --where, or give it to --by"));
  };
  forEachKey(aggregation, [&](std::string_view group) { add(partOfKey(group, schema, key)); });
  if (schema.keys[key].type == KeyType::kBucket) forEachBucket(aggregation, schema, INT64_MAX, add);

  KeyOrder order(schema);
  std::map<std::string, std::string> inOrder;
  for (const auto& [part, index] : indexes_) {
    std::string bytes;
    order.append(bytes, part, key, /*isDescending=*/false);
    inOrder.emplace(std::move(bytes), part);
  }
  std::string buffer;
  for (const auto& [bytes, part] : inOrder) {
    indexes_[part] = parts_.size();
    parts_.push_back(part);
    titles_.emplace_back(textOf(valueOfPart(part, schema.keys[key].type), schema.zone, buffer));
  }
}

std::size_t PivotColumns::columnTitled(std::string_view title) const {
  const auto meansIt = [&](const std::string& each) {
    return isOfLevels_ && levelOf(title) ? levelOf(each) == levelOf(title) : sameName(each, title);
  };
  auto found = std::ranges::find(titles_, title);
  if (found == titles_.end()) found = std::ranges::find_if(titles_, meansIt);
  return static_cast<std::size_t>(found - titles_.begin());
}

RowSource pivoted(const PivotStage& stage, PartitionInput input, const PivotColumns& columns) {
  input.rows = asCells(std::move(input.rows), input.schema, input.budget.threads);
  return byPartition(stage.partitions, input, [&stage, &schema = input.schema, &columns](Batcher& out) {
    return std::make_unique<CellGatherer>(schema, stage.key, columns, out);
  });
}

void addEmptyCells(Aggregation& groups, Aggregation& totals, const ResultSchema& schema, std::size_t key,
                   const PivotColumns& columns) {
  std::string cell;
  forEachKey(totals, [&](std::string_view partition) {
    for (const std::string& part : columns.parts()) {
      cell.clear();
      appendKeyWith(cell, partition, schema, key, part);
      groups.touch(cell);
    }
  });
}

}  // namespace logmill

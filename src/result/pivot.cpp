#include "result/pivot.h"

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "base/arena.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/fill.h"
#include "result/row_binder.h"
#include "result/row_order.h"
#include "value/column.h"
#include "value/level.h"

namespace logmill {
namespace {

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
        ofEmpty_(empty_.binder().bindValue(schema.columnAt(schema.keys.size()))) {}

  void begin(std::string_view key, std::span<const Value> totals) override {
    texts_.clear();
    rowKey_ = key;
    row_.assign(totals.begin(), totals.end());
    row_.resize(totals.size() + columns_.parts().size() + 1, copyOf(empty_.with(key).valueOf(ofEmpty_, 0), texts_));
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
  RowBinder::Source ofEmpty_;
  std::string_view rowKey_;
  std::vector<Value> row_;
  Arena texts_;
};

}  // namespace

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

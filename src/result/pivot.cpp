#include "result/pivot.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "plan/group_key.h"
#include "result/row_binder.h"
#include "value/column.h"

namespace logmill {
namespace {

// Each row with the shape's one value as its only slot.
RowSource asCells(RowSource groups, const ResultSchema& schema, std::size_t threads) {
  return [groups = std::move(groups), &schema, threads](const RowVisitor& visitor) {
    struct Lane {
      explicit Lane(const ResultSchema& schema)
          : binder(schema, RowBinder::Level::kGroups), value(binder.bindValue(schema.columnAt(schema.keys.size()))) {}

      RowBinder binder;
      RowBinder::Source value;
      RowBatch cells;
    };
    std::vector<std::unique_ptr<Lane>> lanes(threads);
    groups([&](std::size_t thread, const RowBatch& batch) {
      if (!lanes[thread]) lanes[thread] = std::make_unique<Lane>(schema);
      auto& [binder, value, cells] = *lanes[thread];
      binder.start(batch);
      cells = {batch.size, 1, batch.keys, {}};
      for (Row row = 0; row < batch.size; ++row) cells.slots.push_back(binder.valueOf(value, row));
      visitor(thread, cells);
    });
  };
}

}  // namespace

RowSource pivoted(RowSource groups, RowSource wholes, const ResultSchema& schema, const Ranking& ranking,
                  const PivotColumns& columns, const ResourceBudget& budget) {
  return [cells = asCells(std::move(groups), schema, budget.threads), wholes = std::move(wholes), &schema, &ranking,
          &columns, budget](const RowVisitor& visitor) {
    Batcher batcher(visitor);
    EmptyRow empty(schema);
    const RowBinder::Source ofEmpty = empty.binder().bindValue(schema.columnAt(schema.keys.size()));
    Arena texts;
    const auto kept = [&](const Value& value) { return Value{value.tag, value.number, texts.copy(value.text)}; };
    std::string_view rowKey;
    std::vector<Value> row;
    const auto endRow = [&] {
      if (!row.empty()) batcher.add(rowKey, row);
      row.clear();
      texts.clear();
    };
    joinWithWholes(
        wholes, cells, schema, ranking.keyOrder, budget,
        [&](std::string_view key, std::span<const Value> slots) {
          endRow();
          rowKey = texts.copy(key);
          std::ranges::transform(slots, std::back_inserter(row), kept);
          row.resize(slots.size() + columns.parts().size() + 1, kept(empty.with(rowKey).valueOf(ofEmpty, 0)));
        },
        [&](std::string_view key, std::vector<Value>& cell) {
          row.at(schema.aggregates.size() + columns.placeOfPart(partOfKey(key, schema, ranking.pivot.value_or(0)))) =
              kept(cell[0]);
        });
    endRow();
    batcher.flush();
  };
}

void addEmptyCells(Aggregation& groups, Aggregation& wholes, const ResultSchema& schema, std::size_t key,
                   const PivotColumns& columns) {
  std::string cell;
  forEachKey(wholes, [&](std::string_view whole) {
    for (const std::string& part : columns.parts()) {
      cell.clear();
      appendKeyWith(cell, whole, schema, key, part);
      groups.touch(cell);
    }
  });
}

}  // namespace logmill

#include "result/neighbours.h"

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "aggregate/sort_key.h"
#include "base/bytes.h"
#include "base/text/text.h"
#include "plan/group_key.h"
#include "value/column.h"

namespace logmill {

RowSource withWholes(RowSource rows, RowSource wholes, const ResultSchema& schema, std::vector<std::size_t> keys,
                     const ResourceBudget& budget) {
  return [rows = std::move(rows), wholes = std::move(wholes), &schema, keys = std::move(keys),
          budget](const RowVisitor& visitor) {
    Batcher batcher(visitor);
    const std::vector<Value> ofNoRecords = emptySlots(schema);
    std::optional<std::string> wholeKey;
    std::string wholeSlots;
    std::string rowsWhole;
    joinWithWholes(
        wholes, rows, schema, keys, budget,
        [&](std::string_view key, std::span<const Value> slots) {
          wholeKey = key;
          wholeSlots.clear();
          for (const Value& value : slots) appendValue(wholeSlots, value);
        },
        [&](std::string_view key, std::vector<Value>& slots) {
          rowsWhole.clear();
          appendKeyOnly(rowsWhole, key, schema, keys);
          if (rowsWhole != wholeKey) slots.insert(slots.end(), ofNoRecords.begin(), ofNoRecords.end());
          for (ByteReader reader(wholeSlots); rowsWhole == wholeKey && !reader.done();)
            slots.push_back(readValue(reader));
          batcher.add(key, slots);
        });
    batcher.flush();
  };
}

RowSource inSeriesOrder(RowSource rows, const ResultSchema& schema, const ResourceBudget& budget) {
  return [rows = std::move(rows), &schema, budget](const RowVisitor& visitor) {
    RowSorter sorter(budget);
    sorter.addAll(rows, [&](std::string_view key, std::string& out) {
      appendString(out, seriesOf(key, schema));
      appendSortable(out, bucketOfKey(key, schema));
    });
    Batcher batcher(visitor);
    sorter.drain([&](std::string_view, std::string_view key, std::vector<Value>& slots) { batcher.add(key, slots); });
    batcher.flush();
  };
}

std::string_view seriesOf(std::string_view key, const ResultSchema& schema) {
  return schema.keys.size() == 1 ? std::string_view() : between(endOf(partOfKey(key, schema, 0)), endOf(key));
}

}  // namespace logmill

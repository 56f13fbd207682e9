#include "result/rows.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <string>

#include "aggregate/aggregate_function.h"
#include "aggregate/group_table.h"
#include "base/limits.h"
#include "plan/group_key.h"

namespace logmill {

RowSource rowsOf(Aggregation& aggregation, const ResultSchema& schema) {
  return [&aggregation, rows = keptRowsOf(aggregation, schema)](const RowVisitor& visitor) {
    rows(visitor);
    aggregation.release();
  };
}

RowSource keptRowsOf(Aggregation& aggregation, const ResultSchema& schema) {
  return [&aggregation, width = schema.aggregates.size()](const RowVisitor& visitor) {
    std::vector<RowBatch> batches(aggregation.budget().threads);
    aggregation.visit(0, [&](std::size_t thread, const Groups& groups) {
      RowBatch& batch = batches[thread];
      batch.size = groups.size;
      batch.width = width;
      batch.slots.resize(groups.size * width);
      for (std::size_t row = 0; row < groups.size; ++row) {
        batch.keys[row] = groups.keys[row];
        for (std::size_t slot = 0; slot < width; ++slot)
          batch.slots[row * width + slot] = aggregation.finish(slot, groups.states[row]);
      }
      visitor(thread, batch);
    });
  };
}

void forEachKey(Aggregation& aggregation, const std::function<void(std::string_view key)>& visit) {
  std::mutex mutex;
  aggregation.visit(0, [&](std::size_t, const Groups& groups) {
    const std::lock_guard lock(mutex);
    std::ranges::for_each(std::span(groups.keys).first(groups.size), visit);
  });
}

std::vector<Value> emptySlots(const ResultSchema& schema) {
  std::vector<Value> slots;
  for (const Aggregate& aggregate : schema.aggregates) {
    const AggregateFunction& function = functionOf(aggregate.spec.kind);
    const std::vector<std::uint64_t> zeros(function.stateBytes() / sizeof(std::uint64_t));
    const Value value = function.finish(reinterpret_cast<const char*>(zeros.data()));
    slots.push_back(value.tag == Tag::kText ? Value() : value);
  }
  return slots;
}

std::unique_ptr<Aggregation> totalsOf(Aggregation& aggregation, const ResultSchema& schema,
                                      const Partitioning& partitions) {
  return aggregation.rollUp(partitions.totals.value(), [&](std::string_view key, std::string& out) {
    appendKeyOnly(out, key, schema, partitions.keys);
    return true;
  });
}

Value copyOf(const Value& value, Arena& texts) {
  return value.tag == Tag::kText ? Value{value.tag, 0, texts.copy(value.text)} : Value{value.tag, value.number};
}

// The rows of a pivot are wide, so fewer of them make a batch.
void Batcher::add(std::string_view key, std::span<const Value> slots) {
  constexpr std::size_t kMostSlots = 16 * kKiB;
  batch_.width = slots.size();
  batch_.keys[batch_.size++] = texts_.copy(key);
  for (const Value& value : slots) batch_.slots.push_back(copyOf(value, texts_));
  if (batch_.size == kBatchRows || batch_.slots.size() >= kMostSlots || texts_.bytes() > 4 * kMiB) flush();
}

void Batcher::flush() {
  if (batch_.size > 0) visitor_(thread_, batch_);
  batch_.size = 0;
  batch_.slots.clear();
  texts_.clear();
}

}  // namespace logmill

// The batches in which rows pass from one row stage to the next.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/arena.h"
#include "base/rows.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "value/column.h"

namespace logmill {

// Each row has its group's key, and a value in each of its slots. The first slots hold the schema's aggregates.
struct RowBatch {
  std::size_t size = 0;
  std::size_t width = 0;
  Texts keys;
  std::vector<Value> slots;

  [[nodiscard]] std::span<const Value> slotsOf(std::size_t row) const {
    return std::span(slots).subspan(row * width, width);
  }
};

// A batch lasts only for the call. Calls for different threads may overlap.
using RowVisitor = std::function<void(std::size_t thread, const RowBatch& rows)>;

// A source passes all its rows to the visitor. It may be called only once.
using RowSource = std::function<void(const RowVisitor& visitor)>;

// Gives the groups of a finalized aggregation as rows, in no order, and then frees them.
RowSource rowsOf(Aggregation& aggregation, const ResultSchema& schema);
// Like `rowsOf`, but leaves the groups as they are.
RowSource keptRowsOf(Aggregation& aggregation, const ResultSchema& schema);

// Visits the key of each group, one call at a time, and leaves the groups as they are.
void forEachKey(Aggregation& aggregation, const std::function<void(std::string_view key)>& visit);

// Returns the aggregates of a group that has no records.
std::vector<Value> emptySlots(const ResultSchema& schema);

// Adds the groups up to one finalized total for each partition. The keys that the partitions leave out are missing.
// Call it before `aggregation` is finalized.
std::unique_ptr<Aggregation> totalsOf(Aggregation& aggregation, const ResultSchema& schema,
                                      const Partitioning& partitions);

// Copies a value's text into the arena, so that the value outlives its batch.
Value copyOf(const Value& value, Arena& texts);

// Gathers the single rows of one thread into batches.
class Batcher {
 public:
  Batcher(const RowVisitor& visitor, std::size_t thread) : visitor_(visitor), thread_(thread) {}

  void add(std::string_view key, std::span<const Value> slots);
  void flush();

 private:
  const RowVisitor& visitor_;
  std::size_t thread_;
  RowBatch batch_;
  Arena texts_;
};

}  // namespace logmill

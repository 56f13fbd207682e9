// The rows of a result on their way to the writer, and the steps that they may take.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/rows.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "value/column.h"

namespace logmill {

// Each row has its group's key, and a value in each of its slots. The first slots are the shape's aggregates.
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

// It gives its rows once.
using RowSource = std::function<void(const RowVisitor& visitor)>;

// The groups of a settled aggregation, in no order. It is spent afterwards.
RowSource rowsOf(Aggregation& aggregation, const ResultSchema& schema);
// The same, but it stays as it is.
RowSource keptRowsOf(Aggregation& aggregation, const ResultSchema& schema);

// One at a time, and the groups stay as they are.
void forEachKey(Aggregation& aggregation, const std::function<void(std::string_view key)>& visit);

// The aggregates of a group that has no records.
std::vector<Value> emptySlots(const ResultSchema& schema);

// The settled groups that agree in these keys, with the others missing. Call it before `aggregation` is settled.
std::unique_ptr<Aggregation> totalsOf(Aggregation& aggregation, const ResultSchema& schema,
                                      std::span<const std::size_t> keys, std::span<const Expression* const> needed);

// Gathers single rows into batches, for thread 0.
class Batcher {
 public:
  explicit Batcher(const RowVisitor& visitor) : visitor_(visitor) {}

  void add(std::string_view key, std::span<const Value> slots);
  void flush();

 private:
  const RowVisitor& visitor_;
  RowBatch batch_;
  Arena texts_;
};

// Puts rows from any threads in the order of some bytes, in bounded memory.
class RowSorter {
 public:
  using AppendOrder = std::function<void(std::string_view key, std::string& out)>;

  explicit RowSorter(const ResourceBudget& budget) : sorter_(budget) {}

  void addAll(const RowSource& rows, const AppendOrder& appendOrder);

  // The slots may be changed. Nothing lasts beyond the call.
  void drain(const std::function<void(std::string_view order, std::string_view key, std::vector<Value>& slots)>& visit);

 private:
  Sorter sorter_;
};

// Gives each whole, and then the rows that agree with it in `keys`. Some rows may have no whole before them.
void joinWithWholes(const RowSource& wholes, const RowSource& rows, const ResultSchema& schema,
                    std::span<const std::size_t> keys, const ResourceBudget& budget,
                    const std::function<void(std::string_view key, std::span<const Value> slots)>& onWhole,
                    const std::function<void(std::string_view key, std::vector<Value>& slots)>& onRow);

}  // namespace logmill

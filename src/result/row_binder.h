// Binds expressions to the rows of a result.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "result/rows.h"
#include "result/window.h"
#include "value/column.h"

namespace logmill {

// Each thread needs its own binder. Bind all expressions first, then for each batch call `start` and ask for values.
class RowBinder final : private Binder {
 public:
  // Whether the rows are groups or totals. For a total, share(), running() and change() just give their argument.
  enum class Level : std::uint8_t { kGroups, kTotals };

  // Where an expression's values come from: a node, or else a slot of the row, as for an aggregate.
  struct Source {
    Node* node = nullptr;
    std::size_t slot = 0;
    std::string name{};
  };

  // In a pivot's rows, the slots after the aggregates hold the `pivotColumns`. All arguments must outlive the binder.
  RowBinder(const ResultSchema& schema, Level level, const PivotColumns* pivotColumns = nullptr,
            std::size_t firstSlot = 0);

  Source bindValue(const Expression& expression);
  using Binder::bind;

  void start(const RowBatch& batch);

  // Throws Error if the value cannot be computed, since there is no record left that could be dropped.
  Value valueOf(const Source& source, Row row) {
    return source.node == nullptr ? batch_->slots[row * batch_->width + source.slot] : computed(source, row);
  }

 private:
  Node& bindLeaf(const Expression& leaf) override;

  [[nodiscard]] std::optional<std::size_t> slotOf(const Expression& leaf) const;
  Node& bindRowCall(const Expression& call);
  Node::Compute share(Node& part, const Expression& argument);
  Node::Compute rate(Node& amount, bool isOfEarlierWindow);
  Node::Compute runningOrChange(Node& amount, RowFunction function);
  Value computed(const Source& source, Row row);

  const ResultSchema& schema_;
  Level level_;
  const PivotColumns* pivotColumns_;
  std::size_t firstSlot_;
  std::unique_ptr<RowBinder> totalsBinder_;
  std::vector<Node*> seriesNodes_;  // These nodes must see every batch, even if nothing asks for their values.
  Arena scratch_;
  Selection all_;
  const RowBatch* batch_ = nullptr;
};

// Evaluates expressions for a group with no records, which is row 0 of its binder.
class EmptyRow {
 public:
  explicit EmptyRow(const ResultSchema& schema)
      : binder_(schema, RowBinder::Level::kTotals), batch_{1, schema.aggregates.size(), {}, emptySlots(schema)} {}

  RowBinder& binder() { return binder_; }

  RowBinder& with(std::string_view key) {
    batch_.keys[0] = key;
    binder_.start(batch_);
    return binder_;
  }

  // Returns whether a condition that `binder()` has bound holds for an empty group with this key.
  bool holds(Node& condition, std::string_view key) {
    with(key);
    return condition.values(firstRows(1)).tags[0] == Tag::kTrue;
  }

 private:
  RowBinder binder_;
  RowBatch batch_;
};

}  // namespace logmill

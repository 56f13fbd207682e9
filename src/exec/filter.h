// Which records a query uses.
#pragma once

#include <span>
#include <vector>

#include "base/batch.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "value/column.h"

namespace logmill {

// The values of the rows in play. Those that are bad give their rows that verdict.
const Column& valuesOrDrop(Node& node, RowStates& states);

// --require, --since, --until and --where. One for each worker and reading.
class Filter {
 public:
  Filter(const FilterStage& options, Binder& binder);

  // Takes blank and filtered rows out of play, and marks those that could not be tested. Each filter is a step, and
  // the states are left at the one after.
  void apply(RowStates& states);

 private:
  void addSteps(const Expression& condition);
  void require(std::span<Node* const> nodes, RowStates& states);

  Binder& binder_;
  std::vector<Node*> required_;
  std::vector<Node*> conditions_;
  std::vector<Node*> requiredOfKept_;
};

}  // namespace logmill

// Runs a Filter stage, which chooses the records that a query uses.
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

// Returns the node's values for the active rows, and drops each row whose value is bad.
const Column& valuesOrDrop(Node& node, RowStates& states);

// Applies --require, --since, --until and --where. Each worker has one for each file format.
class Filter {
 public:
  Filter(const FilterStage& options, Binder& binder);

  // Removes blank and filtered rows from the active rows, and marks the rows that could not be tested. Each test counts
  // as one step, and `states` is left at the step after the last test.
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

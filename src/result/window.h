// Runs a Window stage, and gives the Pivot stage its partitions in the same way.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/rows.h"
#include "value/column.h"

namespace logmill {

// Everything that this refers to must outlive the rows that are made from it.
struct PartitionInput {
  RowSource rows;
  const ResultSchema& schema;
  Aggregation* totals;  // From `totalsOf`, or null if the partitions have none. Consumed with the rows.
  ResourceBudget budget;
};

// Takes whole partitions on one thread, and writes rows to the batcher that it was made with.
class PartitionVisitor {
 public:
  virtual ~PartitionVisitor() = default;

  // `key` is the partition's, in which the other keys are missing. It and the totals last until `end` returns.
  virtual void begin(std::string_view key, std::span<const Value> totals) = 0;
  // The visitor may change the slots. Neither they nor the key last beyond the call.
  virtual void row(std::string_view key, std::vector<Value>& slots) = 0;
  virtual void end() {}
};

// Sorts the rows into their partitions on all cores, and gives the rows that the visitors write. A partition that has
// totals is visited even if it has no rows. Without totals, a partition's rows come in time order.
RowSource byPartition(const Partitioning& partitions, const PartitionInput& input,
                      std::function<std::unique_ptr<PartitionVisitor>(Batcher& out)> makeVisitor);

RowSource windowed(const WindowStage& stage, const PartitionInput& input);

}  // namespace logmill

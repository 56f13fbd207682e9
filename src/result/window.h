// Runs the Window and Pivot stages, which both work on whole partitions of rows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/hash.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/rows.h"

namespace logmill {

// Everything that this refers to must outlive the rows that are made from it.
struct PartitionInput {
  RowSource rows;
  const ResultSchema& schema;
  Aggregation* totals;  // From `totalsOf`, or null if the partitions have none. Consumed with the rows.
  ResourceBudget budget;
};

RowSource windowed(const WindowStage& stage, const PartitionInput& input);

// The values of the pivot's key.
class PivotColumns {
 public:
  // The aggregation must be finalized. More values than a pivot allows are a usage error.
  PivotColumns(Aggregation& aggregation, const ResultSchema& schema, std::size_t key);

  // The values as parts of a group's key, and as they print. Both are in the order of the key.
  [[nodiscard]] const std::vector<std::string>& parts() const { return parts_; }
  [[nodiscard]] const std::vector<std::string>& titles() const { return titles_; }

  [[nodiscard]] std::size_t columnOfPart(std::string_view part) const { return indexes_.find(part)->second; }
  // The index of the column with this title, or the number of columns if none has it. Levels match by their meaning.
  [[nodiscard]] std::size_t columnTitled(std::string_view title) const;

 private:
  bool isOfLevels_;
  std::vector<std::string> parts_;
  std::vector<std::string> titles_;
  TextMap<std::size_t> indexes_;
};

// Runs a Pivot stage, which makes one row of each partition, with a column for each value of one key.
// Each row has its partition's key. Its slots are the partition's totals, a cell for each column, and an empty cell.
RowSource pivoted(const PivotStage& stage, PartitionInput input, const PivotColumns& columns);

// Gives every partition in `totals` a group for each column.
void addEmptyCells(Aggregation& groups, Aggregation& totals, const ResultSchema& schema, std::size_t key,
                   const PivotColumns& columns);

}  // namespace logmill

// Adds columns to a table of patterns: each pattern's worst level, its first and last time, and a trend.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "aggregate/aggregation.h"
#include "aggregate/trend.h"
#include "output/result.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "value/column.h"

namespace logmill {

class PatternTable final : public RowWriter {
 public:
  // Whether the schema has the aggregates for these columns, and the query asks for nothing that conflicts with them.
  static bool suits(const ResultSchema& schema, const SortStage& sort);

  // The groups are left as they are. The writer must outlive the table.
  PatternTable(Aggregation& groups, ResultSchema schema, std::size_t screenWidth, RowWriter& writer);

  // The schema with two more values, the level and the trend. The rows given to this writer must have this schema.
  [[nodiscard]] const ResultSchema& schema() const { return schema_; }

  void begin(const ResultHeader& header) override;
  void row(std::span<const Value> cells) override;
  void end(std::uint64_t rowsNotShown) override { writer_.end(rowsNotShown); }

 private:
  [[nodiscard]] std::string timeText(std::int64_t second) const;
  [[nodiscard]] std::string sparkline(Trend trend) const;

  ResultSchema schema_;
  RowWriter& writer_;
  bool hasLevels_ = false;
  Trend ofAll_{};
  std::string timeLayout_;
};

}  // namespace logmill

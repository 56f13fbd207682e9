// The order of a result's rows, as bytes for the sorter.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/rows.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/row_binder.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/timestamp.h"

namespace logmill {

// Appends bytes that sort as the value does: numbers and times first, then texts by their bytes, and a missing value
// last whichever way the others go. A text that is a number counts as one.
void appendOrderOf(std::string& out, const Value& value, bool isDescending);

// One for each thread.
class KeyOrder {
 public:
  explicit KeyOrder(const ResultSchema& schema) : schema_(schema), times_(Zone()) {}

  void append(std::string& out, std::string_view part, std::size_t key, bool isDescending);

 private:
  const ResultSchema& schema_;
  TimeParser times_;
  std::string room_;
};

// One for each thread. A row's `keys` are in the order of its shape.
class RowOrder {
 public:
  using Keys = std::span<const std::string_view>;

  // The binder is that of the rows which it is asked about.
  RowOrder(const ResultSchema& schema, const SortStage& sort, RowBinder& binder);

  // Among the rows of its group: first by the sort columns, then by the ties.
  void appendSortColumns(std::string& out, Keys keys, Row row);
  void appendTies(std::string& out, Keys keys);

  // Among the groups: by bucket, then by the sort columns of the whole group, then by the group's keys.
  void appendBucket(std::string& out, Keys keys);
  void appendGroupRank(std::string& out, Keys keys, Row totals);
  void appendGroupKeys(std::string& out, Keys keys);

 private:
  void appendSortColumn(std::string& out, std::size_t place, Keys keys, Row row);

  const SortStage& sort_;
  RowBinder& binder_;
  KeyOrder keyOrder_;
  std::vector<RowBinder::Source> sources_;  // by sort column; unused for a key
};

// --top and --top-groups, over rows that come in their final order.
class RowLimits {
 public:
  explicit RowLimits(const SortStage& sort) : sort_(sort), group_(sort.groupKeys.size()) {}

  bool admit(RowOrder::Keys keys);

  // After a row that was not admitted.
  [[nodiscard]] bool admitNoMore() const;

 private:
  // With both buckets and --per, each bucket has its own first groups.
  [[nodiscard]] bool countsInBuckets() const { return sort_.inTimeOrder && group_.size() > 1; }

  const SortStage& sort_;
  std::vector<std::string> group_;
  std::uint64_t groups_ = 0;
  std::uint64_t rowsInGroup_ = 0;
};

}  // namespace logmill

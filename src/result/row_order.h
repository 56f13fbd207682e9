// Encodes the order of a result's rows as sort keys, which compare byte by byte.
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
// last whichever way the others go. A text that is a number counts as one, and so does a duration such as 99ms.
void appendOrderOf(std::string& out, const Value& value, bool isDescending);

// Appends bytes that sort as one part of a group's key does. Each thread needs its own.
class KeyOrder {
 public:
  explicit KeyOrder(const ResultSchema& schema) : schema_(schema), times_(Zone()) {}

  void append(std::string& out, std::string_view part, std::size_t key, bool isDescending);

 private:
  const ResultSchema& schema_;
  TimeParser times_;
  std::string buffer_;
};

// Builds the sort keys of rows. Each thread needs its own. A row's `keys` are in the order of the result schema.
class RowOrder {
 public:
  using Keys = std::span<const std::string_view>;

  // The binder must hold the batch of the rows that are passed in.
  RowOrder(const ResultSchema& schema, const SortStage& sort, RowBinder& binder);

  // Groups sort by bucket, then by the sort columns of their totals, and then by their keys. The rows within a group
  // sort by the sort columns, and then by their keys.
  void appendBucket(std::string& out, Keys keys);
  void appendGroupRank(std::string& out, Keys keys, Row totals);
  void appendSortColumns(std::string& out, Keys keys, Row row);
  void appendKeys(std::string& out, Keys keys, std::span<const std::size_t> indexes);

 private:
  void appendSortColumn(std::string& out, std::size_t index, Keys keys, Row row);

  const SortStage& sort_;
  RowBinder& binder_;
  KeyOrder keyOrder_;
  std::vector<RowBinder::Source> sources_;  // One for each sort column. Unused if the column is a key.
};

// Keeps most rows that cannot be among the first --top of their group out of the sorter. It remembers the best rows
// of the groups that it has met lately, so it works best where groups are few or their rows come together. It may
// admit a row that RowLimits cuts later, but never refuses one that is needed. Each thread has its own.
class GroupTopFilter {
 public:
  // If `memory` is too little for so many rows, every row is admitted.
  GroupTopFilter(std::uint64_t top, std::size_t memory)
      : top_(top), entries_(top > 0 && top <= memory / (kEntries * kLongestKept) ? kEntries : 0) {}

  // `order` is the row's sort key within its group.
  bool admit(std::string_view group, std::string_view order);

 private:
  static constexpr std::size_t kEntries = 256;
  static constexpr std::size_t kLongestKept = 256;

  struct Entry {
    std::string group;
    std::size_t size = 0;           // How many of `best` belong to this group. The rest are kept for their capacity.
    std::vector<std::string> best;  // A heap, with the worst of the best rows on top.
  };

  std::uint64_t top_;
  std::vector<Entry> entries_;
};

// Applies --top and --top-groups to rows that come in their final order.
class RowLimits {
 public:
  explicit RowLimits(const SortStage& sort) : sort_(sort), group_(sort.groupKeys.size()) {}

  bool admit(RowOrder::Keys keys);

  // After a row that was not admitted, returns whether no later row will be either.
  [[nodiscard]] bool admitNoMore() const;

 private:
  // With both time buckets and --per, --top-groups counts anew in each bucket.
  [[nodiscard]] bool countsInBuckets() const { return sort_.inTimeOrder && group_.size() > 1; }

  const SortStage& sort_;
  std::vector<std::string> group_;
  std::uint64_t groups_ = 0;
  std::uint64_t rowsInGroup_ = 0;
};

}  // namespace logmill

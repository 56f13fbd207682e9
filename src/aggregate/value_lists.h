// The values of each group for its percentiles, as plain lists.
//
// A list takes eight bytes and a few instructions for each value, while counting the value takes a hash table entry. So
// a group's values are listed for as long as they mostly differ, and counted from then on. Lists never spill: a caller
// that needs their memory, or a copy of them, takes the values out and counts them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "aggregate/group_table.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {

// Calls for different workers may run concurrently. `finish` needs exclusive access.
class ValueLists {
 public:
  // The values are Decimals that fit in 64 bits. The visitor may reorder them.
  using Visitor = std::function<void(std::size_t thread, std::string_view group, std::span<std::int64_t> values)>;

  explicit ValueLists(std::size_t threads);

  // Appends the value of rows[i] to the list of keys[i], or of the only key. If that value must be counted instead,
  // adds i to `toCount`.
  void add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values,
           Selection& toCount);

  [[nodiscard]] std::size_t bytes(std::size_t worker) const { return tables_[worker].bytes(); }

  // Moves one worker's values to `count`. This forgets which groups were counted, so `finish` must not follow it.
  void takeOut(std::size_t worker, const Visitor& count);

  // Empties all lists. A group's values go to `complete` if all of them were listed, and otherwise to `count`.
  void finish(const Visitor& complete, const Visitor& count);

 private:
  std::vector<WorkerTable> tables_;
};

}  // namespace logmill

// The values of each group for its percentiles, as plain lists.
//
// A list takes eight bytes and a few instructions for each value, where counting it takes an entry in a hash table. So
// a group's values are listed for as long as they mostly differ, and counted from then on. Lists never spill: whoever
// needs their memory, or a copy of them, takes them out to be counted.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "aggregate/worker_tables.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {

// Calls for different workers may overlap. `finish` needs it to itself.
class ValueLists {
 public:
  // The values are Decimals that fit a word. The visitor may reorder them.
  using Visitor = std::function<void(std::size_t thread, std::string_view group, std::span<std::int64_t> values)>;

  explicit ValueLists(std::size_t threads);

  // Lists the value of rows[i] under keys[i], or under the only key. Gives `toCount` each i that it leaves.
  void add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values,
           Selection& toCount);

  [[nodiscard]] std::size_t bytes(std::size_t worker) const { return tables_[worker].bytes(); }

  // Empties one worker's lists. It forgets which groups were counted, so `finish` will not do after this.
  void takeOut(std::size_t worker, const Visitor& count);

  // Empties them all. A group goes to `whole` if all its values are listed, and otherwise those that are go to `count`.
  void finish(const Visitor& whole, const Visitor& count);

 private:
  std::vector<WorkerTable> tables_;
};

}  // namespace logmill

// Keeps every value of one argument for each group, and computes exact percentiles from them.
//
// Values are counted in a HashAggregate. Its key is the size of the group's key, the group's key and then the value, so
// a group's keys sort as its values do. The key with an empty value sorts first and holds the group's total count. As a
// fast path, values stay in ValueLists until they mostly repeat or other code needs them in the HashAggregate.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "aggregate/group_table.h"
#include "aggregate/hash_aggregate.h"
#include "aggregate/resource_budget.h"
#include "aggregate/value_lists.h"
#include "base/arena.h"
#include "base/limits.h"
#include "base/rows.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// Returns the 1-based rank of the nearest-rank percentile among `count` values.
std::uint64_t nearestRank(Decimal percent, std::uint64_t count);

// Calls for different workers may run concurrently. `finalize` needs exclusive access.
class Percentiles {
 public:
  // Receives the results for a batch of groups, one column for each percent. A group with no values may be left out.
  using Answer = std::function<void(std::size_t thread, std::span<const std::string_view> groups,
                                    std::span<const Column> columns)>;

  // Each state of `counts` must be a single count, and `counts` must outlive this object.
  Percentiles(HashAggregate& counts, const ResourceBudget& budget);

  // Adds the value of rows[i] to the group keys[i], or all values to the only key.
  void add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values);

  [[nodiscard]] std::size_t listedBytes(std::size_t worker) const { return lists_.bytes(worker); }
  // Moves a worker's listed values into `counts`, which spills whenever that worker's table grows past `memory`.
  void countListed(std::size_t worker, std::size_t memory);
  // Records that other code has added to `counts`, so that a list may no longer hold all of its group's values.
  void noteOtherCounts() { areListsComplete_ = false; }

  // Gives the percentiles to `answer` and frees all values. The lists, the counts and a sorter may each use `budget`.
  void finalize(std::span<const Decimal> percents, const ResourceBudget& budget, const Answer& answer);

 private:
  struct alignas(kPadding) Pending {
    Arena arena;
    Texts pairs;
    Texts totals;
    std::size_t size = 0;
  };

  void count(std::size_t worker, std::string_view group, Decimal number, Tag tag);
  void flush(std::size_t worker);
  ValueLists::Visitor counter(std::size_t memory);
  void finalizeCounts(std::span<const Decimal> percents, const ResourceBudget& budget, const Answer& answer);

  HashAggregate& counts_;
  ValueLists lists_;
  std::vector<Pending> pending_;
  std::atomic<bool> areListsComplete_ = true;  // True while the lists know which groups also have counted values.
};

}  // namespace logmill

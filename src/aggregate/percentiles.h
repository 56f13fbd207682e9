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
#include "base/arena.h"
#include "base/limits.h"
#include "base/rows.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// The values of each group for its percentiles, as plain lists.
//
// A list takes eight bytes and a few instructions for each value, while counting the value takes a hash table entry. So
// a group's values are listed for as long as they mostly differ, and counted from then on. Lists never spill: a caller
// that needs their memory, or a copy of them, takes the values out and counts them.
//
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
  // The alignment keeps two workers from sharing a cache line.
  struct alignas(kPadding) WorkerTable : GroupTable {
    using GroupTable::GroupTable;
  };

  static std::vector<WorkerTable> makeWorkerTables(std::size_t workers, std::size_t stateBytes);

  std::vector<WorkerTable> tables_;
};

// Returns the 1-based rank of the nearest-rank percentile among `count` values.
std::uint64_t nearestRank(Decimal percent, std::uint64_t count);

// Calls for different workers may run concurrently. `finalize` needs exclusive access.
class Percentiles {
 public:
  // Receives the results for a batch of groups, one column for each percent. A group with no values may be left out.
  using ResultVisitor = std::function<void(std::size_t thread, std::span<const std::string_view> groups,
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

  // Gives the percentiles to `visitor` and frees all values. The lists, the counts and a sorter may each use `budget`.
  void finalize(std::span<const Decimal> percents, const ResourceBudget& budget, const ResultVisitor& visitor);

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
  void finalizeCounts(std::span<const Decimal> percents, const ResourceBudget& budget, const ResultVisitor& visitor);

  HashAggregate& counts_;
  ValueLists lists_;
  std::vector<Pending> pending_;
  std::atomic<bool> areListsComplete_ = true;  // True while the lists know which groups also have counted values.
};

}  // namespace logmill

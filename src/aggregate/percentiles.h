// Every value of one argument for each group, and the percentiles of them.
//
// Values are counted in a tally. A key is the group's with its size in front, and then a value, so a group's keys sort
// as its values do. Under the empty value, which sorts first, each group has their total. Lists stand in front of the
// tally for as long as nothing else has to see it.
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

// Calls for different workers may overlap. The others need it to themselves.
class Percentiles {
 public:
  // For a batch of groups, a column for each percent. A group that has no values may be left out.
  using Answer = std::function<void(std::size_t thread, std::span<const std::string_view> groups,
                                    std::span<const Column> columns)>;

  // The tally's states are counts. It must outlive this.
  Percentiles(HashAggregate& counts, const ResourceBudget& budget);

  // As Aggregation::add.
  void add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values);

  [[nodiscard]] std::size_t listedBytes(std::size_t worker) const { return lists_.bytes(worker); }
  // Moves listed values to the tally, which spills if it grows past `memory` meanwhile.
  void countListed(std::size_t worker, std::size_t memory);
  // Says that something else has been added to the tally.
  void noteOtherCounts() { areListsWhole_ = false; }

  // Frees all values. The lists, the tally and a sorter each keep within the workspace.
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
  void settleCounts(std::span<const Decimal> percents, const ResourceBudget& budget, const Answer& answer);

  HashAggregate& counts_;
  ValueLists lists_;
  std::vector<Pending> pending_;
  std::atomic<bool> areListsWhole_ = true;  // they know of each group whether it has counts too
};

}  // namespace logmill

// All the aggregates of one query, for all its groups.
//
// The main tally has a state for each aggregate. `distinct` and percentiles need every value, so each of their
// arguments also has a tally of (group, value) pairs, which spills, merges and is stored like the main one. `finalize`
// works out their answers from those.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/group_table.h"
#include "aggregate/hash_aggregate.h"
#include "aggregate/percentiles.h"
#include "aggregate/resource_budget.h"
#include "base/arena.h"
#include "base/limits.h"
#include "base/rows.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

struct AggregateSpec {
  AggregateKind kind = AggregateKind::kCount;
  std::size_t argument = 0;  // aggregates that read the same thing share its number
  Decimal percent = 0;       // of a percentile

  bool operator==(const AggregateSpec&) const = default;
};

// Calls for different workers may overlap. The others need it to themselves.
class Aggregation {
 public:
  // Appends to `out` the key of the larger group that `key` belongs to. False leaves the group out.
  using KeyProjection = std::function<bool(std::string_view key, std::string& out)>;

  Aggregation(std::vector<AggregateSpec> specs, const ResourceBudget& budget);

  [[nodiscard]] const ResourceBudget& budget() const { return budget_; }

  // Adds the row rows[i] to the group keys[i], or all of them to the only one. `arguments` are by
  // AggregateSpec::argument.
  void add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, std::span<const Argument> arguments);
  // Makes the group exist, though it may have no rows.
  void touch(std::string_view key);

  // The main tally is number 0.
  [[nodiscard]] std::size_t tableCount() const { return tallies_.size(); }
  [[nodiscard]] const StateLayout& layoutOf(std::size_t tally) const { return tallies_[tally]->layout(); }
  // The group that a key in a tally belongs to.
  [[nodiscard]] static std::string_view groupOf(std::size_t tally, std::string_view key);
  void absorb(std::size_t tally, std::size_t worker, const Groups& groups);
  // Of an aggregation with the same aggregates and threads, which stays as it is.
  void absorbAll(Aggregation& other, const KeyProjection& project = {});
  // A new aggregation with these groups.
  std::unique_ptr<Aggregation> copy(const KeyProjection& project = {});

  void spillDownTo(std::size_t memory);
  // Of the main tally, as far as they are in that worker's memory.
  [[nodiscard]] std::size_t groupsHeldBy(std::size_t worker) const { return tallies_[0]->table(worker).size(); }

  void visit(std::size_t tally, const HashAggregate::Visitor& visitor);
  void visitPieces(std::size_t tally, const HashAggregate::Visitor& visitor);

  // The same over larger groups, and settled. Only the aggregates that are `needed` are sure to be right. Call it
  // before `finalize`.
  std::unique_ptr<Aggregation> rollUp(std::span<const std::size_t> needed, const KeyProjection& project);

  // Completes the main tally and frees the others.
  void finalize();
  // Of a state in the main tally, once settled.
  [[nodiscard]] Value finish(std::size_t aggregate, const char* state) const;
  // Frees all groups.
  void release();

 private:
  struct alignas(kPadding) Scratch {
    Arena arena;
    std::string key;
  };

  // What a tally other than the main one holds the values for.
  struct ValuesOfArgument {
    AggregateKind kind = AggregateKind::kCount;
    std::size_t argument = 0;
    std::unique_ptr<Percentiles> percentiles{};  // null for `distinct`
  };

  [[nodiscard]] std::size_t heldBy(std::size_t worker) const;
  [[nodiscard]] bool valuesMakeGroups(Rows rows, std::span<const Argument> arguments) const;
  void absorbTally(Aggregation& other, std::size_t tally, const KeyProjection& project);
  void spillOver(std::size_t worker, std::size_t allowed);
  void spillTablesOver(std::size_t worker, std::size_t allowed);
  void countListed(std::size_t tally);
  void addDistinct(std::size_t tally, std::size_t worker, std::span<const std::string_view> keys, Rows rows,
                   Argument argument);
  void answer(std::size_t thread, std::span<const std::string_view> groups,
              const std::function<void(char* const* states)>& update);
  void finalizeDistinct(std::size_t tally);
  void finalizePercentiles(std::size_t tally);

  std::vector<AggregateSpec> specs_;
  ResourceBudget budget_;
  std::size_t memoryForEachWorker_;
  std::vector<std::unique_ptr<HashAggregate>> tallies_;
  std::vector<std::size_t> tallyOfAggregate_;  // 0 for one that needs no other
  std::vector<ValuesOfArgument> valuesOfTally_;
  std::vector<Scratch> scratch_;
};

}  // namespace logmill

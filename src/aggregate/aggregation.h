// Computes all the aggregates of one query, for all its groups.
//
// An Aggregation consists of numbered tables, each a HashAggregate. The main table, number 0, has a state for each
// aggregate. `distinct` and percentiles need every value, so each of their arguments also has a value table of (group,
// value) pairs, which spills, merges and is stored like the main table. `finalize` computes their results from it.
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
  std::size_t argument = 0;  // The argument's index. Aggregates with the same argument share an index.
  Decimal percent = 0;       // The percent, if the aggregate is a percentile.

  bool operator==(const AggregateSpec&) const = default;
};

// Calls for different workers may run concurrently. The other non-const methods need exclusive access.
class Aggregation {
 public:
  // Appends to `out` the key of the coarser group that `key` belongs to. Returns false to leave the group out.
  using KeyProjection = std::function<bool(std::string_view key, std::string& out)>;

  Aggregation(std::vector<AggregateSpec> specs, const ResourceBudget& budget);

  [[nodiscard]] const ResourceBudget& budget() const { return budget_; }

  // Adds rows[i] to the group keys[i], or all rows to the only key. AggregateSpec::argument indexes `arguments`.
  void add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, std::span<const Argument> arguments);
  // Creates the group, with no rows, if it does not exist.
  void touch(std::string_view key);

  // Returns the number of tables, including the main table.
  [[nodiscard]] std::size_t tableCount() const { return tables_.size(); }
  [[nodiscard]] const StateLayout& layoutOf(std::size_t table) const { return tables_[table]->layout(); }
  // Returns the key of the group that `key`, a key of the given table, belongs to.
  [[nodiscard]] static std::string_view groupOf(std::size_t table, std::string_view key);
  void absorb(std::size_t table, std::size_t worker, const Groups& groups);
  // Merges in the groups of `other`, which keeps them. It must have the same aggregates and number of threads.
  void absorbAll(Aggregation& other, const KeyProjection& project = {});
  // Returns a new aggregation with the same groups, mapped by `project` if that is given.
  std::unique_ptr<Aggregation> copy(const KeyProjection& project = {});

  // Spills groups until at most `memory` bytes are held.
  void spillDownTo(std::size_t memory);
  // Returns how many groups of the main table the worker has in memory, or shares with the others.
  [[nodiscard]] std::size_t groupsHeldBy(std::size_t worker) const { return tables_[0]->groupsOf(worker); }

  // These visit one table, as the methods of HashAggregate with the same names do.
  void visit(std::size_t table, const HashAggregate::Visitor& visitor);
  void visitPieces(std::size_t table, const HashAggregate::Visitor& visitor);

  // Returns a finalized aggregation over the coarser groups that `project` gives. Only the aggregates listed in
  // `needed` are sure to be correct. Call it before `finalize`.
  std::unique_ptr<Aggregation> rollUp(std::span<const std::size_t> needed, const KeyProjection& project);

  // Writes the results of `distinct` and percentiles into the main table, and frees the value tables.
  void finalize();
  // Returns one aggregate's result from a state of the main table. Call it after `finalize`.
  [[nodiscard]] Value finish(std::size_t aggregate, const char* state) const;
  // Frees all groups.
  void release();

 private:
  struct alignas(kPadding) Scratch {
    Arena arena;
    std::string key;
  };

  // Says which kind of aggregate, and which argument, a value table serves.
  struct TableSource {
    AggregateKind kind = AggregateKind::kCount;
    std::size_t argument = 0;
    std::unique_ptr<Percentiles> percentiles{};  // Null for `distinct`.
  };

  [[nodiscard]] std::size_t bytesHeldBy(std::size_t worker) const;
  [[nodiscard]] bool canSkipMainTable(Rows rows, std::span<const Argument> arguments) const;
  void absorbTable(Aggregation& other, std::size_t table, const KeyProjection& project);
  void spillOver(std::size_t worker, std::size_t allowed);
  void spillTablesOver(std::size_t worker, std::size_t allowed);
  void countListed(std::size_t table);
  void addDistinct(std::size_t table, std::size_t worker, std::span<const std::string_view> keys, Rows rows,
                   Argument argument);
  void updateMainTable(std::size_t thread, std::span<const std::string_view> groups,
                       const std::function<void(char* const* states)>& update);
  void finalizeDistinct(std::size_t table);
  void finalizePercentiles(std::size_t table);

  std::vector<AggregateSpec> specs_;
  ResourceBudget budget_;
  std::size_t memoryForEachWorker_;
  std::vector<std::unique_ptr<HashAggregate>> tables_;
  std::vector<std::size_t> tableOfAggregate_;  // Each aggregate's value table, or 0 if it needs none.
  std::vector<TableSource> tableSources_;
  std::vector<Scratch> scratch_;
};

}  // namespace logmill

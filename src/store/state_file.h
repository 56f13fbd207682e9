// What a cron job keeps between runs: how far each log has been read, and the totals up to there.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "input/stream.h"
#include "output/sink.h"
#include "plan/result_schema.h"
#include "query/identity.h"
#include "store/blocks.h"
#include "store/checkpoint/checkpoint_store.h"
#include "store/groups.h"
#include "store/lock.h"
#include "store/stored_plan.h"

namespace logmill {

// Holds the state's lock while it lives. The file changes in one step at `commit`, or not at all.
class StateFile {
 public:
  // Reads all but the totals. A file that is absent or empty is a new state.
  explicit StateFile(const std::string& path);

  // Whether an earlier run has used a line.
  [[nodiscard]] bool hasHistory() const { return counters_[Verdict::kUsed] > 0; }
  [[nodiscard]] bool isNew() const { return !stored_; }
  [[nodiscard]] std::uint8_t variant() const { return stored_ ? stored_->variant : 0; }
  CheckpointStore& checkpoints() { return store_; }

  [[nodiscard]] const Counters& earlierCounters() const { return counters_; }

  // The state of another query is a usage error.
  void checkIsOf(const QueryIdentity& identity, std::string_view description) const;

  // Reads the totals, and adds the stored groups to the named tables. `schema` is null if the state keeps no totals.
  // Every later draft holds the tables as they are by then. They and the schema must outlive the state.
  void load(const ResultSchema* schema, const ResourceBudget& budget, std::span<const StoredTable> named);

  // Adds the groups since the last draft, if there are any, and puts the new state on disk beside the old. The counters
  // are of all that this run has read.
  void draft(const StoredPlan& plan, Aggregation* added, const Counters& counters);

  // Of all runs, as far as the last `draft`. Null where no run could print them.
  Aggregation* totals() { return totals_.get(); }

  // It keeps the lock, so there can be another draft.
  void commit();

 private:
  void readChecked(const std::function<void(BlockReader&)>& read);

  StateLock lock_;
  std::string path_;
  std::unique_ptr<Sink> draft_;
  std::unique_ptr<Sink> committed_;  // which holds the lock from then on
  PeekStream stream_;
  std::unique_ptr<BlockReader> reader_;  // null for a new state
  std::optional<StoredPlan> stored_;
  Counters counters_;
  CheckpointStore store_;
  std::unique_ptr<Aggregation> totals_;
  std::vector<StoredTable> tables_;  // the totals first
};

}  // namespace logmill

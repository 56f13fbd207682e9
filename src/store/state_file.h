// A state file holds what a cron job keeps between runs: how far each log has been read, and the totals up to there.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "base/file.h"
#include "base/signals.h"
#include "input/stream.h"
#include "output/sink.h"
#include "plan/result_schema.h"
#include "query/identity.h"
#include "store/blocks.h"
#include "store/checkpoint/checkpoint_store.h"
#include "store/groups.h"
#include "store/stored_plan.h"

namespace logmill {

// Keeps other runs from using a state. The lock is on the state file itself, so that a killed run leaves nothing beside
// it. A missing file is created empty, and removed again unless it is kept. Throws Error at once if another run has the
// lock.
class StateLock {
 public:
  StateLock(const std::string& path, NewFileMode mode);

  [[nodiscard]] const File& file() const { return file_; }
  // Keeps a file that the lock created. Call it before the file is replaced, which ends this lock.
  void keepFile() {
    if (made_) made_->keep();
  }

 private:
  File file_;
  std::optional<TemporaryPath> made_;  // Declared last, so that the file is removed before it is closed.
};

// A StateFile holds the state's lock while it lives. The file changes in one step at `commit`, or not at all.
class StateFile {
 public:
  // Reads everything but the groups. A file that is missing or empty is a new state. A missing one is created with
  // `mode`, which each draft then takes over.
  StateFile(const std::string& path, NewFileMode mode);

  // Whether an earlier run has used a line.
  [[nodiscard]] bool hasHistory() const { return counters_[Verdict::kUsed] > 0; }
  [[nodiscard]] bool isNew() const { return !stored_; }
  [[nodiscard]] std::uint8_t variant() const { return stored_ ? stored_->variant : 0; }
  // Identifies the totals. Each partial result of them includes the earlier ones, so all of those share this number.
  [[nodiscard]] std::uint64_t id() const {
    return stored_ && !stored_->parts.empty() ? stored_->parts[0] : newPartId() + 1;
  }
  CheckpointStore& checkpoints() { return store_; }

  [[nodiscard]] const Counters& earlierCounters() const { return counters_; }

  // Throws a usage error if the state belongs to another query.
  void checkIsOf(const QueryIdentity& identity, std::string_view description) const;

  // Reads the totals, and adds the stored groups to the named tables. `schema` is null if the state keeps no totals.
  // Every later draft stores the tables as they are by then. They and the schema must outlive the state.
  void load(const ResultSchema* schema, const ResourceBudget& budget, std::span<const StoredAggregation> named);

  // Adds the groups since the last draft, if there are any, and writes the new state to disk beside the old one. The
  // counters must cover all that this run has read.
  void draft(const StoredPlan& plan, Aggregation* added, const Counters& counters);

  // The totals of all runs up to the last `draft`. Null if the state keeps none, because no run could print them.
  Aggregation* totals() { return totals_.get(); }

  // Replaces the file with the draft. The lock is kept, so another draft may follow.
  void commit();

 private:
  StateLock lock_;
  std::string path_;
  std::unique_ptr<Sink> draft_;
  std::unique_ptr<Sink> committed_;  // The last committed draft, which now holds the lock.
  PeekStream stream_;
  std::optional<BlockReader> reader_;  // Empty for a new state.
  std::optional<StoredPlan> stored_;
  Counters counters_;
  CheckpointStore store_;
  std::unique_ptr<Aggregation> totals_;
  std::vector<StoredAggregation> tables_;  // The totals, and then the named tables.
};

}  // namespace logmill

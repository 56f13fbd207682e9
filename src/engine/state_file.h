// What a cron job keeps between runs: how far each log has been read, and the totals up to there.
#pragma once

#include <memory>
#include <string>

#include "engine/stored_query.h"
#include "output/sink.h"
#include "store/ledger.h"
#include "store/lock.h"

namespace logmill {

// Holds the state's lock while it lives. The file changes in one step at `commit`, or not at all.
class StateFile {
 public:
  // A file that is absent or empty is a new state. One from another query is a usage error.
  StateFile(const std::string& path, const Query& query, const std::string& description, const Workspace& workspace);

  // Whether an earlier run has used a line.
  [[nodiscard]] bool hasHistory() const { return counters_[Verdict::kUsed] > 0; }
  [[nodiscard]] Variant variant() const { return variant_; }
  Ledger& ledger() { return ledger_; }

  // Adds this run's groups, if it has any, and puts the new state on disk beside the old.
  void draft(StoredQuery query, Aggregation* added, const Counters& counters);
  // Of all runs, after `draft`.
  Aggregation& totals() { return *totals_; }
  void commit() {
    lock_.keepFile();
    draft_.commit();
  }

 private:
  void read(const File& file, const std::string& description);

  StateLock lock_;
  Sink draft_;
  std::string identity_;
  Variant variant_ = Variant::kUnknown;
  Counters counters_;
  Ledger ledger_;
  std::unique_ptr<Aggregation> totals_;  // null where no run could print them
};

}  // namespace logmill

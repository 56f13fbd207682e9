// The end of a run: what is written where, what is said, and the exit code.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/hash.h"
#include "cli/options/settings.h"
#include "commands/diagnostics.h"
#include "engine/consumer.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/plan.h"
#include "result/executor.h"
#include "store/state_file.h"
#include "store/stored_plan.h"
#include "value/calendar.h"
#include "value/column.h"

namespace logmill {

// Unless the run follows, only `finish` replaces files, so whatever ends it before that leaves them as they were.
class Outputs {
 public:
  // Opens every output, so that one which cannot be written is found before the work is done.
  explicit Outputs(const Settings& settings);

  Sink& sink() { return results_.front(); }
  // Those that write what the options ask for while the run goes on.
  std::vector<Observer> observers();
  [[nodiscard]] const OutputOptions& options() const { return options_; }
  // What to put under a table on a terminal, given its first row.
  using Footer = std::function<std::string(std::span<const Value> firstRow)>;
  void setFooter(Footer footer) { footer_ = std::move(footer); }
  void setKnowsSeconds(bool knows) { options_.knowsSeconds = knows; }
  [[nodiscard]] bool showsProgress() const;

  // Writes the rows, or with --partial the groups.
  void writeResult(Aggregation& aggregation, const Plan& plan, const StoredPlan& stored, const Account& account);

  // The same for the rows of some buckets. The last are those that have no end.
  void writeSomeRows(Aggregation& aggregation, const Plan& plan, const StoredPlan& stored, Bucket buckets);

  // For a run that follows. Records and rejects go straight to their files from now on.
  void startFollowing();
  // Puts the counters, and any result that has been written, in place of their files, and starts those anew.
  void commitProgress(const Account& account);
  // Says those that have not been said.
  void tellDiagnostics(const Diagnostics& diagnostics, const std::vector<std::string>& failures = {});
  [[nodiscard]] bool hasAlert() const { return stats_.failingRows > 0; }
  [[nodiscard]] bool isClosed() const { return isClosed_; }

  // `state` has its draft ready.
  ExitCode finish(Account account, Diagnostics diagnostics, StateFile* state = nullptr);

 private:
  void writeUntilClosed(const std::function<void()>& write);
  [[nodiscard]] bool keepsOldFiles(const Counters& counters) const;
  void tell(const Account& account, const Diagnostics& diagnostics);
  [[nodiscard]] ExitCode exitCodeFor(const Account& account) const;

  const Settings& settings_;
  std::deque<Sink> results_;
  std::optional<Sink> rejects_;
  std::optional<Sink> counters_;
  std::optional<Sink> findings_;
  OutputOptions options_;
  Footer footer_;
  std::unique_ptr<RowWriter> continued_;  // of `writeSomeRows`
  TextSet said_;
  ResultStats stats_;
  std::string failIf_;
  bool isClosed_ = false;  // the reader of the result has gone
};

}  // namespace logmill

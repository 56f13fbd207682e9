// Owns everything that a run produces: its output files, its closing messages and its exit code.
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
#include "base/file.h"
#include "base/hash.h"
#include "cli/options/settings.h"
#include "commands/diagnostics.h"
#include "engine/consumer.h"
#include "input/privacy.h"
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

// Without --follow, only `finish` replaces files, so a run that fails earlier leaves the old files as they were.
class Outputs {
 public:
  // Opens every output, so that one which cannot be written is found before the work is done. A new partial result or
  // --rejects file is as private as the inputs, since it holds their text.
  Outputs(const Settings& settings, const InputPrivacy& privacy);

  Sink& sink() { return results_.front(); }
  // Returns the observers that write side outputs, such as --rejects, while the input is read.
  std::vector<Observer> observers();
  // Returns a function that writes to --rejects the lines that are dropped after the scan, or null without that option.
  using Rejecter = std::function<void(const std::string& file, std::span<const DroppedLine> lines)>;
  Rejecter rejecter();
  [[nodiscard]] const OutputOptions& options() const { return options_; }
  // A footer makes the text that goes under a table on a terminal, from the table's first row.
  using Footer = std::function<std::string(std::span<const Value> firstRow)>;
  void setFooter(Footer footer) { footer_ = std::move(footer); }
  void setKnowsSeconds(bool knows) { options_.knowsSeconds = knows; }
  [[nodiscard]] bool showsProgress() const;

  // Writes the result's rows, or with --partial the unfinished groups.
  void writeResult(Aggregation& aggregation, const Plan& plan, const StoredPlan& stored, const Account& account);

  // Appends the rows of a range of time buckets to the result. A range that ends at INT64_MAX completes the result.
  void appendBuckets(Aggregation& aggregation, const Plan& plan, const StoredPlan& stored, Bucket buckets);

  // Makes records and rejects go straight to their files from now on, as --follow needs.
  void startFollowing();
  // Replaces the counters file and the result files with their current content, and opens new drafts of them.
  void commitProgress(const Account& account);
  // Prints the diagnostics and failures that have not been printed yet.
  void printDiagnostics(const Diagnostics& diagnostics, const std::vector<std::string>& failures = {});
  [[nodiscard]] bool hasAlert() const { return stats_.failingRows > 0; }
  [[nodiscard]] bool isClosed() const { return isClosed_; }

  // Commits the outputs and the state, and prints the closing messages. A `state` must already have its draft.
  ExitCode finish(Account account, Diagnostics diagnostics, StateFile* state = nullptr);

 private:
  void openResults();
  void writeUntilClosed(const std::function<void()>& write);
  [[nodiscard]] bool keepsOldFiles(const Counters& counters) const;
  void printClosingMessages(const Account& account, const Diagnostics& diagnostics);
  [[nodiscard]] ExitCode exitCodeFor(const Account& account) const;

  const Settings& settings_;
  NewFileMode resultMode_;
  std::deque<Sink> results_;
  std::optional<Sink> rejects_;
  std::optional<Sink> counters_;
  std::optional<Sink> findings_;
  OutputOptions options_;
  Footer footer_;
  std::unique_ptr<RowWriter> bucketWriter_;  // The writer that all calls of appendBuckets share.
  TextSet printed_;                          // The messages that have been printed, so that none is repeated.
  ResultStats stats_;
  std::string failIf_;
  bool isClosed_ = false;  // The reader of the result has closed its pipe.
};

}  // namespace logmill

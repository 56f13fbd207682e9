// The end of a run: what is written where, what is said, and the exit code.
#pragma once

#include <deque>
#include <optional>

#include "base/error.h"
#include "cli/settings.h"
#include "engine/account.h"
#include "engine/rank.h"
#include "engine/state_file.h"

namespace logmill {

// Files are replaced only by `finish`, so whatever ends the run before that leaves them as they were.
class Delivery {
 public:
  // Opens every output, so that one which cannot be written is found before the work is done.
  explicit Delivery(const Settings& settings);

  Sink& sink() { return results_.front(); }
  Sink* rejects() { return rejects_ ? &*rejects_ : nullptr; }
  [[nodiscard]] const OutputOptions& options() const { return options_; }
  [[nodiscard]] bool showsProgress() const;

  // Writes the rows, or with --partial the groups.
  void writeResult(Aggregation& aggregation, const StoredQuery& query, const Ranking& ranking, Account& account);

  // `state` has its draft ready.
  ExitCode finish(const Account& account, StateFile* state = nullptr);

 private:
  [[nodiscard]] bool keepsOldFiles(const Counters& counters) const;
  void tell(const Account& account) const;

  const Settings& settings_;
  std::deque<Sink> results_;
  std::optional<Sink> rejects_;
  std::optional<Sink> counters_;
  OutputOptions options_;
  std::string alert_;
};

}  // namespace logmill

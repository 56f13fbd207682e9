// One pass over the input, for one query or for several at once.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/account.h"
#include "engine/feed.h"
#include "engine/worker.h"

namespace logmill {

class Run {
 public:
  struct Setup {
    CleanOutput* clean = nullptr;  // where the records go, if the query is `clean`
    Sink* rejects = nullptr;
    // Sees each chunk in input order, with the lines that were dropped from it.
    std::function<void(const Feed::Claim&, std::uint64_t linesBefore, std::span<const DroppedLine>)> observer{};
    // Other runs see the rest of the logs, so a field that no record here holds need not be a mistake.
    bool seesOnlyAPart = false;
    bool hasHistory = false;  // an earlier run has found that the query suits these logs
    // Where the queries are a report's own: the part that the user typed. Other fields may be absent.
    const Query* typed = nullptr;
  };

  // `options.format` must already have the queries' needs (see addNeeds).
  Run(std::vector<Ledger::Task> tasks, InputOptions options, Workspace workspace);

  // Before `execute`, once: the first file whose layout `suits`, else the first that has any. Its layout is null if
  // the input is empty. Only the first few files are looked at.
  Place scout(const std::function<bool(const Layout&)>& suits);
  // Or else this, which shows each file that is not empty until `wanted` holds.
  void scoutFiles(const std::function<bool(const InputFile&)>& wanted) { feed_.scout(wanted); }

  // Each query gets the rows that it would get alone, and the account is that of the first, whose options for
  // reading (--extract, --min-fields and how times are read) hold for all. They must outlive the run.
  void execute(std::span<const Query> queries, const Setup& setup);

  // After `execute`.
  Aggregation& aggregation(std::size_t query) { return *targets_[query].aggregation; }
  [[nodiscard]] bool isGivenUp(std::size_t query) const { return targets_[query].isGivenUp; }
  // Whether any record held a field that a query uses.
  [[nodiscard]] bool sawField(std::string_view name) const { return findings_.sawField(name); }
  Account& account() { return account_; }
  [[nodiscard]] const std::vector<std::optional<Progress>>& results() const { return feed_.results(); }

  // For showing progress, from any thread. The total is 0 if an input has no size.
  [[nodiscard]] std::uint64_t bytesRead() const { return feed_.bytesRead(); }
  [[nodiscard]] std::uint64_t totalBytes() const;

 private:
  class Turnstile;

  void work(Worker& worker, const Setup& setup, Turnstile* turnstile);

  InputOptions options_;
  Workspace workspace_;
  Account account_;
  Feed feed_;
  Findings findings_;
  std::deque<Target> targets_;
};

// The tasks of a run with no state: each file from its start.
std::vector<Ledger::Task> wholeFiles(const std::vector<InputPath>& files);

}  // namespace logmill

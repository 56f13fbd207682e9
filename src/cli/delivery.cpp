#include "cli/delivery.h"

#include <unistd.h>

#include <cstdlib>

#include "base/text.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/summary.h"
#include "engine/partial.h"

namespace logmill {
namespace {

constexpr std::uint64_t kRowsOnTerminal = 25;

std::string tooManyDropped(const Settings& settings, const Counters& counters) {
  const DropLimit& limit = settings.dropLimit;
  return concat(withThousands(counters.dropped()), " of ",
                counted(counters.lines() - counters[Verdict::kSkipped], "line"), " dropped, and --max-dropped allows ",
                decimalText(limit.most), limit.isPercent ? "%" : "",
                counters[Verdict::kBadNumber] > 0 ? "\nA number must be plain, with no thousands marks or units" : "",
                counters[Verdict::kBadTime] > 0 ? "\n--time-format reads a time in an uncommon layout" : "",
                "\n`logmill inspect` shows how a file is read, and where its lines fail");
}

}  // namespace

Delivery::Delivery(const Settings& settings) : settings_(settings), options_(settings.output) {
  for (const std::string& path : resultPaths(settings)) results_.emplace_back(path);
  if (!settings.rejectsPath.empty()) rejects_.emplace(settings.rejectsPath);
  if (!settings.countersPath.empty()) counters_.emplace(settings.countersPath);
  const bool onTerminal = sink().isTerminal();
  if (onTerminal && (settings.isPartial || settings.command == Command::kReport)) {
    failUsage("this output is not for a terminal; name a file with -o, or send it down a pipe");
  }
  const bool wantsTable = onTerminal && settings.command != Command::kClean;
  options_.format = settings.format.value_or(wantsTable ? OutputFormat::kTable : OutputFormat::kTsv);
  const char* const noColour = std::getenv("NO_COLOR");
  options_.colour = onTerminal && (noColour == nullptr || *noColour == '\0');
}

// The records of `clean` flow while it reads, and a pipe may well end on the same terminal.
bool Delivery::showsProgress() const {
  struct stat status {};
  return !settings_.isQuiet && (settings_.command != Command::kClean || results_.front().replacesFile() ||
                                (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode)));
}

void Delivery::writeResult(Aggregation& aggregation, const StoredQuery& query, const Ranking& ranking,
                           Account& account) {
  if (settings_.isPartial) return writePartial(results_, query, account, aggregation);
  const bool isCutShort = options_.format == OutputFormat::kTable && sink().isTerminal() && !ranking.top &&
                          !(ranking.inTimeOrder && query.shape.keys.size() == 1);
  const RankOutcome outcome = rank(aggregation, query.shape, ranking, *makeWriter(options_, sink()),
                                   isCutShort ? std::optional(kRowsOnTerminal) : std::nullopt);
  if (outcome.leftOutEmptyBuckets) {
    account.warnings.push_back(
        concat("empty buckets are left out, as there are over ", withThousands(kMostEmptyBuckets)));
  }
  if (outcome.failingRows == 0) return;
  alert_ =
      concat("--fail-if ", quote(join(query.ranking.failIf, " or ")), " matched ", counted(outcome.failingRows, "row"));
}

// What reads each line only once must deliver it, since no later run will.
bool Delivery::keepsOldFiles(const Counters& counters) const {
  return settings_.dropLimit.isExceededBy(counters) && !settings_.isDelta && settings_.command != Command::kClean;
}

ExitCode Delivery::finish(const Account& account, StateFile* state) {
  const bool replaces = !keepsOldFiles(account.counters);
  // Every write that can fail comes before the first file is replaced.
  for (Sink& result : results_) state != nullptr ? result.sync() : result.flush();
  if (counters_) counters_->write(countersJson(account.counters) + "\n");
  for (std::optional<Sink>* side : {&rejects_, &counters_}) {
    if (*side) (*side)->commit();
  }
  if (replaces) {
    for (Sink& result : results_) result.commit();
    if (state != nullptr) state->commit();
  }
  tell(account);
  if (!account.failures.empty()) return ExitCode::kIo;
  if (settings_.dropLimit.isExceededBy(account.counters)) return ExitCode::kTooManyDropped;
  return alert_.empty() ? ExitCode::kDone : ExitCode::kAlert;
}

void Delivery::tell(const Account& account) const {
  if (!settings_.isQuiet) {
    std::for_each(account.notes.begin(), account.notes.end(), sayNote);
    if (account.counters.dropped() > 0 || isatty(STDERR_FILENO) != 0) sayNote(summaryText(account));
  }
  std::for_each(account.warnings.begin(), account.warnings.end(), sayWarning);
  std::for_each(account.failures.begin(), account.failures.end(), sayError);
  if (settings_.dropLimit.isExceededBy(account.counters)) sayError(tooManyDropped(settings_, account.counters));
  if (keepsOldFiles(account.counters) && results_.front().replacesFile()) {
    sayError(concat(printable(settings_.outputPath), " was not written"));
  }
  if (!alert_.empty()) sayError(alert_);
}

}  // namespace logmill

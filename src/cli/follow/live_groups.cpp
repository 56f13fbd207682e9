#include "cli/follow/live_groups.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/group_table.h"
#include "base/text/readable.h"
#include "base/text/text.h"
#include "cli/summary.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "plan/result_schema.h"
#include "query/ranking.h"
#include "value/column.h"

namespace logmill {
namespace {

// How long a record may take to reach its log.
constexpr Instant kWritingDelay = 2 * kMicrosPerSecond;

class NoWriter final : public RowWriter {
 public:
  void begin(const ResultHeader& /*header*/) override {}
  void row(std::span<const Value> /*cells*/) override {}
};

// One line with a wrong date must not close every bucket that is still to come.
std::optional<Instant> latestBucketIn(Aggregation& groups, const ResultSchema& schema) {
  constexpr Instant kClockError = 60 * kMicrosPerSecond;
  const Instant horizon = absl::ToUnixMicros(absl::Now()) + kClockError;
  std::mutex mutex;
  std::optional<Instant> latest;
  for (std::size_t table = 0; table < groups.tableCount(); ++table) {
    groups.visit(table, [&](std::size_t, const Groups& some) {
      const std::lock_guard lock(mutex);
      for (const std::string_view key : std::span(some.keys).first(some.size)) {
        const Instant bucket = bucketOfKey(Aggregation::groupOf(table, key), schema);
        if (bucket <= horizon) latest = std::max(latest.value_or(bucket), bucket);
      }
    });
  }
  return latest;
}

}  // namespace

LiveGroups::LiveGroups(Job& job, Grouping& grouping, Outputs& outputs, const Settings& settings)
    : job_(job), query_(job.query()), grouping_(grouping), outputs_(outputs), settings_(settings) {
  Sink& sink = outputs.sink();
  if (sink.isTerminal()) screen_.emplace(sink);
  const Ranking& ranking = query_.ranking;
  const bool isRowByRow = !settings.isPartial && outputs.options().format != OutputFormat::kPrometheus;
  const bool cutsSeries = ranking.topGroups && ranking.groupKeys.size() == 1;
  const std::vector<const Expression*> all = expressionsOf(query_.schema.printed(), ranking);
  // The columns of a pivot are known only at the end, and so are a share of all buckets and a bucket's visits.
  const bool needsLaterBuckets =
      query_.schema.visits || ranking.pivot || (ranking.shareKeys.empty() && anyUses(all, {RowFunction::kShare}));
  writesBuckets_ = !screen_ && !sink.replacesFile() && isRowByRow && ranking.inTimeOrder && !ranking.reverse &&
                   !cutsSeries && !needsLaterBuckets;
  needsEarlierBuckets_ = anyUses(all, {RowFunction::kRunning, RowFunction::kChange}) || query_.schema.hasPatterns();
}

std::unique_ptr<Aggregation> LiveGroups::snapshot() {
  std::unique_ptr<Aggregation> groups = grouping_.snapshot();
  if (printsTotals()) groups->absorbAll(*job_.state()->totals());
  return groups;
}

// With --delta the lines have not been delivered until the end, so the state must not pass them before.
void LiveGroups::saveState() {
  if (!printsTotals() || settings_.dropLimit.excessIn(job_.account().counters)) return;
  job_.saveState(grouping_.take().get());
}

bool LiveGroups::matchesFailIf(Bucket buckets) {
  if (query_.ranking.failIf.empty() || settings_.isPartial) return false;
  NoWriter nowhere;
  ResultStats outcome;
  rank(*snapshot(), query_.schema, query_.ranking, nowhere, outcome, {.mostRows = 0, .buckets = buckets});
  return outcome.failingRows > 0;
}

LiveAnswer::Next LiveGroups::refresh(bool isCaughtUp) {
  ResultStats drawn;
  outputs_.setKnowsSeconds(job_.knowsSeconds());
  if (screen_) {
    const std::string status =
        concat(totalsText(job_.account().counters), isCaughtUp ? "; following, Ctrl-C stops" : "; catching up");
    screen_->draw(*snapshot(), query_, outputs_.options(), status, drawn);
  }
  if (!isCaughtUp) return Next::kSoon;

  Next next = Next::kOnChange;
  if (writesBuckets_) {
    next = writeClosedBuckets();
  } else if (outputs_.sink().replacesFile() && !matchesFailIf()) {
    outputs_.writeResult(*snapshot(), job_.storedQuery(), query_.ranking, job_.account());
  } else if (screen_ ? drawn.failingRows > 0 : matchesFailIf()) {
    return Next::kStop;
  }
  outputs_.commitProgress(job_.account());
  if (next != Next::kStop && !outputs_.isClosed()) saveState();
  return next;
}

// A bucket is written one refresh after a later one has begun, which gives the other logs a moment to end it too.
LiveAnswer::Next LiveGroups::writeClosedBuckets() {
  if (grouping_.lateRecords() > 0 && !std::exchange(hasToldOfLate_, true))
    outputs_.tellDiagnostics({.warnings = {lateText()}});
  const std::unique_ptr<Aggregation> groups = snapshot();
  const std::optional<Instant> closed =
      std::exchange(latestBegun_, std::max(latestBegun_, latestBucketIn(*groups, query_.schema)));
  if (closed > firstUnwritten_) {
    writeBuckets(*groups, closed);
    grouping_.closeBefore(*(firstUnwritten_ = closed));
    if (job_.state() == nullptr && !needsEarlierBuckets_) grouping_.forgetBefore(*closed);
  }
  if (outputs_.hasAlert()) return Next::kStop;
  // In an outage no later bucket begins, so those that the clock has ended are judged too.
  const ResultSchema& schema = query_.schema;
  if (schema.period.isUpToPresent) {
    const Instant ended =
        bucketOf(schema.period.present - kWritingDelay, schema.every.value_or(Span()), schema.zone).start;
    if (matchesFailIf({firstUnwritten_.value_or(INT64_MIN), ended})) return Next::kStop;
  }
  return latestBegun_ > firstUnwritten_ ? Next::kSoon : Next::kOnChange;
}

void LiveGroups::writeBuckets(Aggregation& groups, std::optional<Instant> before) {
  const ResultSchema& schema = query_.schema;
  std::atomic<bool> isEmpty = true;
  const std::unique_ptr<Aggregation> some = groups.copy([&](std::string_view key, std::string& out) {
    const Instant bucket = bucketOfKey(out = key, schema);
    const bool isInRange = bucket >= firstUnwritten_ && bucket < before.value_or(INT64_MAX);
    if (isInRange) isEmpty = false;
    return isInRange || (needsEarlierBuckets_ && bucket < firstUnwritten_);
  });
  // Empty buckets are filled only between those that there are.
  if (before && schema.keys.size() == 1 && !isEmpty) {
    const Instant last = bucketOf(*before - 1, schema.every.value_or(Span()), schema.zone).start;
    some->touch({reinterpret_cast<const char*>(&last), sizeof last});
  }
  outputs_.writeSomeRows(*some, job_.storedQuery(), query_.ranking,
                         {firstUnwritten_.value_or(INT64_MIN), before.value_or(INT64_MAX)});
}

std::string LiveGroups::lateText() const {
  return concat(counted(grouping_.lateRecords(), "late record"),
                " came for buckets that had been written; no row has them, and -o FILE would");
}

void LiveGroups::writeLast(Aggregation& groups, Diagnostics& diagnostics) {
  screen_.reset();
  if (grouping_.lateRecords() > 0) diagnostics.warnings.push_back(lateText());
  if (!writesBuckets_) return outputs_.writeResult(groups, job_.storedQuery(), query_.ranking, job_.account());
  writeBuckets(groups, std::nullopt);
}

}  // namespace logmill

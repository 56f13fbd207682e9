#include "cli/follow/live_groups.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "aggregate/group_table.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/messages.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/group_key.h"
#include "value/column.h"

namespace logmill {
namespace {

// A record may take this long to reach its log.
constexpr Instant kWritingDelay = 2 * kMicrosPerSecond;

class NoWriter final : public RowWriter {
 public:
  void begin(const ResultHeader& /*header*/) override {}
  void row(std::span<const Value> /*cells*/) override {}
};

// Returns the latest bucket that is not in the future. One line with a wrong date must not close all buckets up to it.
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

// A bucket's visits, the columns of a pivot and a total over all buckets are known only at the end.
bool needsLaterBuckets(const Stage& stage) {
  const auto* const window = std::get_if<WindowStage>(&stage);
  return std::holds_alternative<SessionStage>(stage) || std::holds_alternative<PivotStage>(stage) ||
         (window != nullptr && window->partitions.totals && window->partitions.keys.empty());
}

// A running total builds on the earlier buckets, and a pattern depends on all the masks that have been seen.
bool needsEarlierBuckets(const Stage& stage) {
  const auto* const window = std::get_if<WindowStage>(&stage);
  return std::holds_alternative<ClusterStage>(stage) || (window != nullptr && !window->partitions.totals);
}

}  // namespace

LiveGroups::LiveGroups(Job& job, AggregateConsumer& consumer, Outputs& outputs, const Settings& settings)
    : job_(job), plan_(job.plan()), consumer_(consumer), outputs_(outputs), settings_(settings) {
  Sink& sink = outputs.sink();
  if (sink.isTerminal()) screen_.emplace(sink);
  const SortStage& sort = plan_.sort();
  const bool isRowByRow = !settings.job.isPartial && outputs.options().format != OutputFormat::kPrometheus;
  const bool cutsSeries = sort.topGroups && sort.groupKeys.size() == 1;
  writesBuckets_ = !screen_ && !sink.replacesFile() && isRowByRow && sort.inTimeOrder && !sort.reverse && !cutsSeries &&
                   std::ranges::none_of(plan_.stages, needsLaterBuckets);
  needsEarlierBuckets_ = std::ranges::any_of(plan_.stages, needsEarlierBuckets);
}

std::unique_ptr<Aggregation> LiveGroups::snapshot() {
  std::unique_ptr<Aggregation> groups = consumer_.snapshot();
  if (printsTotals()) groups->absorbAll(*job_.state()->totals());
  return groups;
}

// With --delta, nothing is output until the end, so the state must not move past the lines before then.
void LiveGroups::saveState() {
  if (!printsTotals() || settings_.dropLimit.excessIn(job_.account().counters)) return;
  job_.saveState(consumer_.take().get());
}

bool LiveGroups::matchesFailIf(Bucket buckets) {
  if (plan_.sort().failIf.empty() || settings_.job.isPartial) return false;
  NoWriter nowhere;
  ResultStats stats;
  finishResult(plan_, *snapshot(), nowhere, stats, {.mostRows = 0, .buckets = buckets});
  return stats.failingRows > 0;
}

// Keys are not read until a pipe has sent data, since its writer may be asking for a password on the same terminal.
bool LiveGroups::needsRefresh() {
  if (!screen_) return false;
  const bool mayTakeKeys = !job_.splitSource().hasOpenPipe() || job_.account().counters.bytes > 0;
  if (mayTakeKeys && Screen::wasQuit()) std::raise(SIGINT);
  return Screen::needsRedraw();
}

LiveOutput::Next LiveGroups::refresh(bool isCaughtUp) {
  ResultStats drawn;
  outputs_.setKnowsSeconds(job_.knowsSeconds());
  if (screen_) {
    const std::string status =
        concat(totalsText(job_.account().counters), isCaughtUp ? "; following, q stops" : "; catching up");
    screen_->draw(*snapshot(), plan_, outputs_.options(), status, drawn);
  }
  if (!isCaughtUp) return Next::kSoon;

  Next next = Next::kOnChange;
  if (writesBuckets_) {
    next = writeClosedBuckets();
  } else if (outputs_.sink().replacesFile() && !matchesFailIf()) {
    outputs_.writeResult(*snapshot(), plan_, job_.storedPlan(), job_.account());
  } else if (screen_ ? drawn.failingRows > 0 : matchesFailIf()) {
    return Next::kStop;
  }
  outputs_.commitProgress(job_.account());
  if (next != Next::kStop && !outputs_.isClosed()) saveState();
  return next;
}

// A bucket is written one refresh after a later bucket has begun, which gives the other logs a moment to finish it too.
LiveOutput::Next LiveGroups::writeClosedBuckets() {
  if (consumer_.lateRecords() > 0 && !std::exchange(hasWarnedOfLateRecords_, true))
    outputs_.printDiagnostics({.warnings = {lateText()}});
  const std::unique_ptr<Aggregation> groups = snapshot();
  const std::optional<Instant> closed =
      std::exchange(latestBegun_, std::max(latestBegun_, latestBucketIn(*groups, plan_.storedSchema())));
  if (closed > firstUnwritten_) {
    writeBuckets(*groups, closed);
    consumer_.closeBefore(*(firstUnwritten_ = closed));
    if (job_.state() == nullptr && !needsEarlierBuckets_) consumer_.forgetBefore(*closed);
  }
  if (outputs_.hasAlert()) return Next::kStop;
  // In an outage no later bucket begins, so --fail-if also tests the buckets that have ended by the clock.
  const ResultSchema& schema = plan_.storedSchema();
  if (schema.period.isUpToPresent) {
    const Instant ended =
        bucketOf(schema.period.present - kWritingDelay, schema.every.value_or(Span()), schema.zone).start;
    if (matchesFailIf({firstUnwritten_.value_or(INT64_MIN), ended})) return Next::kStop;
  }
  return latestBegun_ > firstUnwritten_ ? Next::kSoon : Next::kOnChange;
}

void LiveGroups::writeBuckets(Aggregation& groups, std::optional<Instant> before) {
  const ResultSchema& schema = plan_.storedSchema();
  std::atomic<bool> isEmpty = true;
  const std::unique_ptr<Aggregation> some = groups.copy([&](std::string_view key, std::string& out) {
    const Instant bucket = bucketOfKey(out = key, schema);
    const bool isInRange = bucket >= firstUnwritten_ && bucket < before.value_or(INT64_MAX);
    if (isInRange) isEmpty = false;
    return isInRange || (needsEarlierBuckets_ && bucket < firstUnwritten_);
  });
  // The Fill stage adds empty buckets only between existing ones, so the last bucket of the range must exist.
  if (before && schema.keys.size() == 1 && !isEmpty) {
    const Instant last = bucketOf(*before - 1, schema.every.value_or(Span()), schema.zone).start;
    some->touch({reinterpret_cast<const char*>(&last), sizeof last});
  }
  outputs_.appendBuckets(*some, plan_, job_.storedPlan(),
                         {firstUnwritten_.value_or(INT64_MIN), before.value_or(INT64_MAX)});
}

std::string LiveGroups::lateText() const {
  return concat(counted(consumer_.lateRecords(), "late record"),
                " came for time buckets that were already printed, so no row counts them; use -o FILE to include them");
}

void LiveGroups::writeLast(Aggregation& groups, Diagnostics& diagnostics) {
  screen_.reset();
  if (consumer_.lateRecords() > 0) diagnostics.warnings.push_back(lateText());
  if (!writesBuckets_) return outputs_.writeResult(groups, plan_, job_.storedPlan(), job_.account());
  writeBuckets(groups, std::nullopt);
}

}  // namespace logmill

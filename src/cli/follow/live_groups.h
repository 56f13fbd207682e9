// The output of an aggregating command under --follow. Depending on where the result goes, it is redrawn on the screen,
// rewritten in a file, appended one time bucket at a time, or held back until the end.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "aggregate/aggregation.h"
#include "cli/follow/follow.h"
#include "cli/follow/screen.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "commands/diagnostics.h"
#include "commands/job.h"
#include "engine/aggregate_consumer.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "result/executor.h"
#include "value/calendar.h"

namespace logmill {

class LiveGroups final : public LiveOutput {
 public:
  // The arguments must outlive this object.
  LiveGroups(Job& job, AggregateConsumer& consumer, Outputs& outputs, const Settings& settings);

  void slideTo(const Period& window) override { consumer_.slideTo(window); }
  Next refresh(bool isCaughtUp) override;
  bool needsRefresh() override;
  [[nodiscard]] bool holdsTerminal() const override { return screen_.has_value(); }

  // Writes the rest of the result when following has ended. This consumes `groups`.
  void writeLast(Aggregation& groups, Diagnostics& diagnostics);

 private:
  [[nodiscard]] bool printsTotals() const { return job_.state() != nullptr && !settings_.job.isDelta; }
  std::unique_ptr<Aggregation> snapshot();
  void saveState();
  Next writeClosedBuckets();
  void writeBuckets(Aggregation& groups, std::optional<Instant> before);
  [[nodiscard]] bool matchesFailIf(Bucket buckets = RowSelection().buckets);
  [[nodiscard]] std::string lateText() const;

  Job& job_;
  const Plan& plan_;
  AggregateConsumer& consumer_;
  Outputs& outputs_;
  const Settings& settings_;
  std::optional<Screen> screen_;

  bool writesBuckets_;
  bool needsEarlierBuckets_;
  std::optional<Instant> firstUnwritten_;
  std::optional<Instant> latestBegun_;  // The latest bucket that had begun at the last refresh.
  bool hasWarnedOfLateRecords_ = false;
};

}  // namespace logmill

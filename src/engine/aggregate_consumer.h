// The consumer that runs a plan's consuming stages, from a Filter to the first Aggregate.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "value/calendar.h"

namespace logmill {

// Only `bind` may be called while workers run.
class AggregateConsumer final : public Consumer {
 public:
  enum class TimeRange : std::uint8_t {
    kFixed,
    kSliding,  // Each second is kept apart, so that it can be forgotten once the window has passed it.
  };

  // The plan must outlive the consumer.
  AggregateConsumer(const Plan& plan, const ResourceBudget& budget, TimeRange window = TimeRange::kFixed);

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  // Moves a sliding window to a new time range, and now and then forgets the buckets that have left it.
  void slideTo(const Period& window);

  // From now on, a record in an earlier bucket than this one is also counted as late.
  void closeBefore(Instant bucket) { firstOpenBucket_ = bucket; }
  [[nodiscard]] std::uint64_t lateRecords() const { return lateRecords_; }
  void forgetBefore(Instant time);

  // The aggregation that the workers add to. With a fixed window it keeps its address until `take`.
  Aggregation& groups() { return *aggregation_; }
  // Copies the groups so far. Finishing a result consumes its groups, so a run that continues finishes a copy.
  std::unique_ptr<Aggregation> snapshot();
  // Returns the same groups as `snapshot`, and empties the consumer. With a fixed window, nothing is copied.
  std::unique_ptr<Aggregation> take();

 private:
  class AggregateOperator;

  [[nodiscard]] Stages pipeline() const { return bySecond_.empty() ? plan_.consumingStages() : bySecond_; }

  const Plan& plan_;
  std::vector<Stage> bySecond_;  // In a sliding window: the record stages, with buckets of one second.
  Period window_;
  std::optional<Instant> lookback_;  // How long a bucket is still needed after the window has passed its start.
  std::optional<Instant> forgottenBefore_;
  std::optional<Instant> firstOpenBucket_;
  std::atomic<std::uint64_t> lateRecords_ = 0;
  std::unique_ptr<Aggregation> aggregation_;
};

}  // namespace logmill

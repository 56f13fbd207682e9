#include "engine/aggregate_consumer.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "exec/combiner.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "plan/group_key.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

class AggregateConsumer::AggregateOperator final : public Operator {
 public:
  AggregateOperator(AggregateConsumer& owner, RecordBinder& binder, std::size_t worker)
      : owner_(owner),
        filter_(*findStage<FilterStage>(owner.pipeline()), binder),
        combiner_(owner.pipeline(), binder, *owner.aggregation_, worker),
        time_(owner.firstOpenBucket_ ? &binder.bindRecordTime() : nullptr) {}

  void take(RowStates& states, Arena& scratch) override {
    filter_.apply(states);
    combiner_.add(states, scratch);
    if (time_ == nullptr) return;
    const Column& times = time_->values(states.rows);
    const Decimal open = secondsOf(owner_.firstOpenBucket_.value_or(0));
    owner_.lateRecords_ += static_cast<std::uint64_t>(
        std::count_if(states.rows.begin(), states.rows.end(), [&](Row row) { return times.numbers[row] < open; }));
  }

  void check(RowStates& states, Arena& scratch) override {
    filter_.apply(states);
    combiner_.evaluate(states, scratch);
  }

  std::string contribution(RowStates& states, Arena& scratch) override {
    filter_.apply(states);
    return combiner_.contributionOf(states, scratch);
  }

 private:
  AggregateConsumer& owner_;
  Filter filter_;
  Combiner combiner_;
  Node* time_;
};

AggregateConsumer::AggregateConsumer(const Plan& plan, const ResourceBudget& budget, TimeRange window)
    : plan_(plan),
      window_(plan.storedSchema().period),
      aggregation_(std::make_unique<Aggregation>(plan.storedSchema().specs(), budget)) {
  if (window == TimeRange::kFixed) return;
  // The fragments of visits have buckets of their own, and the time range is applied to the visits.
  if (const auto* const session = plan.find<SessionStage>()) {
    lookback_ = session->lookback();
    return;
  }
  lookback_ = kMicrosPerSecond;
  bySecond_.assign(plan.consumingStages().begin(), plan.consumingStages().end());
  auto& aggregate = std::get<AggregateStage>(bySecond_.back());
  constexpr Span kSecond{Span::Unit::kSecond, 1};
  if (!aggregate.schema.every) aggregate.addBucketKey(kSecond);
  aggregate.schema.every = kSecond;
  aggregate.schema.zone = Zone();
}

std::unique_ptr<Operator> AggregateConsumer::bind(RecordBinder& binder, std::size_t worker) {
  return std::make_unique<AggregateOperator>(*this, binder, worker);
}

// Forgetting old buckets costs a copy of all groups, so it waits until the window has moved by an eighth.
void AggregateConsumer::slideTo(const Period& window) {
  if (!bySecond_.empty()) {
    auto& filter = std::get<FilterStage>(bySecond_.front());
    window_ = window;
    filter.since = window.since;
    filter.until = window.untilMoves ? std::nullopt : window.until;
  }
  if (!window.since || !lookback_) return;
  const Instant oldest = *window.since - *lookback_;
  if (!forgottenBefore_) forgottenBefore_ = oldest;
  if (oldest - *forgottenBefore_ > (absl::ToUnixMicros(absl::Now()) - oldest) / 8) forgetBefore(oldest);
}

void AggregateConsumer::forgetBefore(Instant time) {
  forgottenBefore_ = time;
  aggregation_ = aggregation_->copy([&](std::string_view key, std::string& out) {
    out = key;
    return bucketOfKey(key, std::get<AggregateStage>(pipeline().back()).schema) >= time;
  });
}

std::unique_ptr<Aggregation> AggregateConsumer::snapshot() {
  if (bySecond_.empty()) return aggregation_->copy();
  const ResultSchema& schema = plan_.storedSchema();
  const bool hasOtherKeys = std::get<AggregateStage>(bySecond_.back()).keys.size() > 1;
  return aggregation_->copy([&](std::string_view key, std::string& out) {
    ByteReader parts(key);
    const Instant second = bucketIn(hasOtherKeys ? parts.string() : key);
    if (schema.every) {
      const Instant start = bucketOf(second, *schema.every, schema.zone).start;
      appendKeyPart(out, {reinterpret_cast<const char*>(&start), sizeof start}, !hasOtherKeys);
    }
    if (hasOtherKeys) out += parts.rest();
    return second + kMicrosPerSecond > window_.since.value_or(INT64_MIN) && second < window_.until.value_or(INT64_MAX);
  });
}

std::unique_ptr<Aggregation> AggregateConsumer::take() {
  auto empty = std::make_unique<Aggregation>(plan_.storedSchema().specs(), aggregation_->budget());
  std::unique_ptr<Aggregation> groups = bySecond_.empty() ? std::move(aggregation_) : snapshot();
  aggregation_ = std::move(empty);
  return groups;
}

}  // namespace logmill

#include "engine/grouping.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "base/text/readable.h"
#include "exec/combiner.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "plan/group_key.h"
#include "plan/result_schema.h"
#include "plan/static_type.h"
#include "query/visit_plan.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

class Grouping::GroupingStage final : public Operator {
 public:
  GroupingStage(Grouping& owner, RecordBinder& binder, std::size_t worker)
      : owner_(owner),
        filter_(owner.counted().filter, binder),
        combiner_(owner.counted(), binder, &binder.schema(), *owner.aggregation_, worker),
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

  std::string share(RowStates& states, Arena& scratch) override {
    filter_.apply(states);
    return combiner_.shareOf(states, scratch);
  }

 private:
  Grouping& owner_;
  Filter filter_;
  Combiner combiner_;
  Node* time_;
};

Grouping::Grouping(const Query& query, const ResourceBudget& budget, Window window)
    : query_(query),
      window_{query.filter.since, query.filter.until},
      aggregation_(std::make_unique<Aggregation>(query.schema.specs(), budget)) {
  const VisitPlan* const visits = query.schema.visits.get();
  if (window == Window::kSliding) reach_ = visits != nullptr ? visits->reach() : kMicrosPerSecond;
  if (window == Window::kFixed || visits != nullptr) return;
  ResultSchema& schema = bySecond_.emplace(query).schema;
  if (!schema.every) {
    schema.keys.insert(schema.keys.begin(), {"time", "time", KeyType::kBucket});
    ++bySecond_->wordPlace;
  }
  schema.every = Span{Span::Unit::kSecond, 1};
  schema.zone = Zone();
}

std::unique_ptr<Operator> Grouping::bind(RecordBinder& binder, std::size_t worker) {
  return std::make_unique<GroupingStage>(*this, binder, worker);
}

// Forgetting costs a copy, so it waits until an eighth of the window has gone by.
void Grouping::slideTo(const TimeWindow& window) {
  if (bySecond_) {
    window_ = window;
    bySecond_->filter.since = window.since;
    bySecond_->filter.until = window.untilMoves ? std::nullopt : window.until;
  }
  if (!window.since || !reach_) return;
  const Instant oldest = *window.since - *reach_;
  if (!forgottenBefore_) forgottenBefore_ = oldest;
  if (oldest - *forgottenBefore_ > (absl::ToUnixMicros(absl::Now()) - oldest) / 8) forgetBefore(oldest);
}

void Grouping::forgetBefore(Instant time) {
  forgottenBefore_ = time;
  aggregation_ = aggregation_->copy([&](std::string_view key, std::string& out) {
    out = key;
    return bucketOfKey(key, counted().schema) >= time;
  });
}

std::unique_ptr<Aggregation> Grouping::snapshot() {
  if (!bySecond_) return aggregation_->copy();
  const ResultSchema& schema = query_.schema;
  const bool hasOtherKeys = bySecond_->schema.keys.size() > 1;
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

std::unique_ptr<Aggregation> Grouping::take() {
  std::unique_ptr<Aggregation> empty = std::make_unique<Aggregation>(query_.schema.specs(), aggregation_->budget());
  std::unique_ptr<Aggregation> groups = bySecond_ ? snapshot() : std::move(aggregation_);
  aggregation_ = std::move(empty);
  return groups;
}

}  // namespace logmill

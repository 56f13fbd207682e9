// The consumer that filters records, groups them and aggregates.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "query/parsed_query.h"
#include "query/query.h"
#include "value/calendar.h"

namespace logmill {

// All but `bind` are for between reads.
class Grouping final : public Consumer {
 public:
  enum class Window : std::uint8_t {
    kFixed,
    kSliding,  // each second is kept apart, so that it can be forgotten when the window has passed it
  };

  // The query must outlive it.
  Grouping(const Query& query, const ResourceBudget& budget, Window window = Window::kFixed);

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  void slideTo(const TimeWindow& window);

  // From now on, a record in a bucket before this one is also counted as late.
  void closeBefore(Instant bucket) { firstOpenBucket_ = bucket; }
  [[nodiscard]] std::uint64_t lateRecords() const { return lateRecords_; }
  void forgetBefore(Instant time);

  // As they are counted. Those of a window that does not slide stay at one address until `take`.
  Aggregation& groups() { return *aggregation_; }

  // The query's groups so far. Finishing an aggregation spends it, so a run that goes on finishes a snapshot.
  std::unique_ptr<Aggregation> snapshot();
  // The same, without the cost of a copy. It then has none.
  std::unique_ptr<Aggregation> take();

 private:
  class GroupingStage;

  [[nodiscard]] const Query& counted() const { return bySecond_ ? *bySecond_ : query_; }

  const Query& query_;
  std::optional<Query> bySecond_;
  TimeWindow window_;
  std::optional<Instant> reach_;  // how long a bucket is needed after the window has passed its start
  std::optional<Instant> forgottenBefore_;
  std::optional<Instant> firstOpenBucket_;
  std::atomic<std::uint64_t> lateRecords_ = 0;
  std::unique_ptr<Aggregation> aggregation_;
};

}  // namespace logmill

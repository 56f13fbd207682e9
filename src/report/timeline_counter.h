// Counts a timeline in the smallest bucket that suits the log, though its span is known only after the pass.
//
// There is a query for each size. Rows go to the finest that is still open, and one is closed for good once it has too
// many buckets. Each row is therefore in exactly one, and the finer ones add up to any that is coarser. Whether a size
// can be shown is judged by its number of buckets in the end, and so does not depend on when it was closed.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/text/text.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "store/groups.h"
#include "value/calendar.h"

namespace logmill {

class TimelineCounter final : public Consumer {
 public:
  // Sizes are added from the finest on, and the last is never closed. They differ in nothing else.
  void addSize(std::string_view every, Plan plan, const ResourceBudget& budget);

  // For a state to keep, and to fill before the first read.
  std::vector<StoredTable> tables();

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  // These two are for between reads. Whether the buckets of that size have all rows, and are few enough to be sure of
  // it.
  bool canShow(std::size_t size);

  // The rows of a period that cuts no day's rows apart, in the buckets of the shape. They are of that size, or coarser
  // than the last.
  std::unique_ptr<Aggregation> snapshot(std::size_t size, const ResultSchema& schema, Bucket period);

 private:
  class SeriesStage;

  struct Series {
    Series(std::string_view every, Plan ofSize, const ResourceBudget& budget)
        : name(concat("every ", every)), plan(std::move(ofSize)), groups(plan.storedSchema().specs(), budget) {}

    std::string name;
    Plan plan;
    Aggregation groups;
    std::atomic<bool> isClosed = false;
  };

  std::deque<Series> series_;
  std::once_flag loaded_;
};

// The groups of a timeline that have any of the period.
void addBuckets(Aggregation& from, const ResultSchema& fromSchema, Bucket period, Aggregation& to,
                const ResultSchema& toSchema);

}  // namespace logmill

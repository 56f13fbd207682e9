// Counts a timeline in the smallest bucket size that suits the log, whose time span is known only after reading it.
//
// There is one series for each size. Records go to the finest series that is still open, and a series is closed for
// good once it has too many buckets. Each record is therefore in exactly one series, and the finer series can be added
// to any coarser one. Whether a size can be shown depends on its final number of buckets, not on when it was closed.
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
  // Sizes must be added from the finest on, with plans that differ in nothing else. The last size is never closed.
  void addSize(std::string_view every, Plan plan, const ResourceBudget& budget);

  // Returns the tables that a state stores, and loads before the first read.
  std::vector<StoredAggregation> tables();

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  // Whether the size with this index has few enough buckets that no record can have gone to a coarser series. Like
  // `snapshot`, it may be called only between reads.
  bool canShow(std::size_t size);

  // Returns the groups within `period`, in the buckets of `schema`. Those must be of the size with this index, or
  // coarser than the last size. The period must not separate the records of one day.
  std::unique_ptr<Aggregation> snapshot(std::size_t size, const ResultSchema& schema, Bucket period);

 private:
  class SeriesOperator;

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

// Adds to `to` each bucket of `from` that overlaps `period`. The buckets of `toSchema` may be coarser.
void addBuckets(Aggregation& from, const ResultSchema& fromSchema, Bucket period, Aggregation& to,
                const ResultSchema& toSchema);

}  // namespace logmill

#include "report/timeline_counter.h"

#include <set>
#include <unordered_map>

#include "base/arena.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "exec/combiner.h"
#include "exec/filter.h"
#include "plan/group_key.h"
#include "report/panels/timeline.h"
#include "result/rows.h"

namespace logmill {
namespace {

// A series may hold more buckets than are shown, to allow for outliers that lie outside the period of the traffic.
constexpr std::size_t kMostCounted = 2 * kMostBuckets;

std::set<Instant> bucketsIn(Aggregation& groups) {
  std::set<Instant> starts;
  forEachKey(groups, [&starts](std::string_view key) { starts.insert(bucketIn(key)); });
  return starts;
}

Bucket bucketAround(Instant time, const ResultSchema& schema) {
  return bucketOf(time, schema.every.value_or(Span()), schema.zone);
}

}  // namespace

class TimelineCounter::SeriesOperator final : public Operator {
 public:
  SeriesOperator(std::deque<Series>& series, RecordBinder& binder, std::size_t worker)
      : series_(series), worker_(worker), filter_(*series.front().plan.find<FilterStage>(), binder) {
    for (Series& each : series) combiners_.emplace_back(each.plan.recordStages(), binder, each.groups, worker);
  }

  void take(RowStates& states, Arena& scratch) override {
    std::size_t size = 0;
    while (size + 1 < series_.size() && series_[size].isClosed.load(std::memory_order_relaxed)) ++size;
    filter_.apply(states);
    combiners_[size].add(states, scratch);
    if (series_[size].groups.groupsHeldBy(worker_) > kMostCounted) series_[size].isClosed = true;
  }

 private:
  std::deque<Series>& series_;
  std::size_t worker_;
  Filter filter_;
  std::deque<Combiner> combiners_;
};

void TimelineCounter::addSize(std::string_view every, Plan plan, const ResourceBudget& budget) {
  series_.emplace_back(every, std::move(plan), budget);
}

std::vector<StoredAggregation> TimelineCounter::tables() {
  std::vector<StoredAggregation> tables;
  tables.reserve(series_.size());
  for (Series& each : series_) tables.push_back({each.name, &each.plan.storedSchema(), &each.groups});
  return tables;
}

// The first call closes the series that a state has already filled. No worker counts anything before it is bound.
std::unique_ptr<Operator> TimelineCounter::bind(RecordBinder& binder, std::size_t worker) {
  std::call_once(loaded_, [this] {
    for (Series& each : series_) each.isClosed = bucketsIn(each.groups).size() > kMostCounted;
  });
  return std::make_unique<SeriesOperator>(series_, binder, worker);
}

bool TimelineCounter::canShow(std::size_t size) {
  if (size + 1 >= series_.size()) return true;
  std::set<Instant> starts;
  for (std::size_t finer = 0; finer <= size; ++finer) {
    for (const Instant start : bucketsIn(series_[finer].groups))
      starts.insert(bucketAround(start, series_[size].plan.storedSchema()).start);
  }
  return starts.size() <= kMostCounted;
}

std::unique_ptr<Aggregation> TimelineCounter::snapshot(std::size_t size, const ResultSchema& schema, Bucket period) {
  auto all = std::make_unique<Aggregation>(schema.specs(), series_.front().groups.budget());
  for (std::size_t finer = 0; finer <= size && finer < series_.size(); ++finer)
    addBuckets(series_[finer].groups, series_[finer].plan.storedSchema(), period, *all, schema);
  return all;
}

void addBuckets(Aggregation& from, const ResultSchema& fromSchema, Bucket period, Aggregation& to,
                const ResultSchema& toSchema) {
  std::unordered_map<Instant, Instant> starts;
  for (const Instant start : bucketsIn(from)) {
    if (start < period.end && bucketAround(start, fromSchema).end > period.start)
      starts[start] = bucketAround(start, toSchema).start;
  }
  to.absorbAll(from, [&starts](std::string_view key, std::string& out) {
    const auto found = starts.find(bucketIn(key));
    if (found != starts.end()) appendFixed(out, found->second);
    return found != starts.end();
  });
}

}  // namespace logmill

// Runs the stages of a plan that follow its first Aggregate stage, and so turns groups into a finished result.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "aggregate/aggregation.h"
#include "base/counters.h"
#include "output/result.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "value/calendar.h"

namespace logmill {

// What the stages found, besides the rows.
struct ResultStats {
  std::uint64_t keptRows = 0;                       // The rows that --having kept, before --top.
  std::uint64_t failingRows = 0;                    // The rows that --fail-if matched.
  std::map<std::string, std::string> firstFailing;  // A few of those as text, keyed by their sort order.
  bool leftOutEmptyBuckets = false;
  std::set<std::string> notes;
  std::optional<Counters> pageViews;  // After a Session stage: each page view, under the verdict on its visit.
};

// Which of a result's rows the caller wants.
struct RowSelection {
  std::optional<std::uint64_t> mostRows{};  // The writer is told how many more there are.
  Bucket buckets{INT64_MIN, INT64_MAX};     // Lets a time series be written a few buckets at a time.
  // Leaves the groups as they are, so that they can be sorted again in another order. No stage may need totals of a
  // `distinct` or a percentile then, since finalizing frees their values.
  bool keepsGroups = false;
};

// Runs the plan's group stages on the groups of its first Aggregate stage. Returns null if they change nothing.
// Otherwise `stored` is consumed.
std::unique_ptr<Aggregation> runGroupStages(const Plan& plan, Aggregation& stored, ResultStats& stats);

// Runs row stages on final groups, which are consumed unless the selection keeps them. Every error but a failed write
// comes before the first row is written, and by then `stats` is complete.
void runRowStages(Stages stages, const ResultSchema& schema, Aggregation& groups, RowWriter& writer, ResultStats& stats,
                  const RowSelection& selection = {});

// Runs the plan's group stages, and then its row stages.
void finishResult(const Plan& plan, Aggregation& stored, RowWriter& writer, ResultStats& stats,
                  const RowSelection& selection = {});

}  // namespace logmill

// Runs a Fill stage, which adds the empty rows of a time series or a histogram. Each aggregation must be finalized.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "value/calendar.h"

namespace logmill {

inline constexpr std::uint64_t kMostEmptyBuckets = 100'000;

// Returns the schema's time bucket that holds the instant.
Bucket bucketAt(Instant instant, const ResultSchema& schema);

// Visits the key part of each bucket from the first with records to the last. A time range with both ends extends this
// to those ends, but not into the future or past `before`. Returns false if it leaves buckets out as too many.
bool forEachBucket(Aggregation& aggregation, const ResultSchema& schema, Instant before,
                   const std::function<void(std::string_view part)>& visit);

// Gives each series a group for each bucket that `forEachBucket` visits. Returns false if it leaves some out as too
// many. With `needsOne`, a result that has neither records nor a start gets the latest bucket.
bool addEmptyBuckets(Aggregation& aggregation, const ResultSchema& schema, Instant before, bool needsOne);

// Returns whether --fail-if could match a time bucket that has no records.
bool failsWhenEmpty(const SortStage& sort, const ResultSchema& schema);

// Adds a group for each empty bin between the lowest and the highest of a histogram, if there are only a few bins.
void addEmptyEdges(Aggregation& aggregation, const ResultSchema& schema);

// Returns the starts of the buckets that lie only partly in a time range with both ends, or partly in the future.
// Returns none if the range holds no whole bucket, since all are then alike.
std::vector<Instant> partialBuckets(const ResultSchema& schema);

}  // namespace logmill

// The empty rows of a series or a histogram. The aggregation is settled.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"
#include "value/calendar.h"

namespace logmill {

inline constexpr std::uint64_t kMostEmptyBuckets = 100'000;

// Gives the part for each bucket from the first to the last, and to both ends of a period that has two, but not into
// the future or past `before`. False if it leaves out some, since there are too many.
bool forEachBucket(Aggregation& aggregation, const ResultSchema& schema, Instant before,
                   const std::function<void(std::string_view part)>& visit);

// Makes a group of each of those, with any other keys missing.
bool addEmptyBuckets(Aggregation& aggregation, const ResultSchema& schema, Instant before);

// Between the edges of bucket() that there are, if that takes only a few.
void addEmptyEdges(Aggregation& aggregation, const ResultSchema& schema);

// The starts of the buckets of which only a part lies in a period with two ends, or in the past. There are none unless
// it holds a whole bucket, since all are then alike.
std::vector<Instant> cutBuckets(const ResultSchema& schema);

}  // namespace logmill

// From groups to rows in their final order.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "aggregate/aggregation.h"
#include "base/counters.h"
#include "output/result.h"
#include "plan/result_schema.h"
#include "query/ranking.h"
#include "value/calendar.h"

namespace logmill {

struct ResultStats {
  std::uint64_t keptRows = 0;                       // by --having, before --top
  std::uint64_t failingRows = 0;                    // that --fail-if matched
  std::map<std::string, std::string> firstFailing;  // a few of those in words, by the order of their keys
  bool leftOutEmptyBuckets = false;
  std::set<std::string> notes;
  std::optional<Counters> pageViews;  // of visits, by what became of those
};

// How much of a result is wanted, and for whom.
struct View {
  // For the table on a terminal. A series that is cut short keeps its newest rows.
  std::optional<std::uint64_t> mostRows{};
  std::size_t screenWidth = 0;
  bool isTable = false;  // on a terminal or not

  // Of a series that is written bit by bit.
  Bucket buckets{INT64_MIN, INT64_MAX};

  // So that they can be ranked again in another order. It is for a result with no share, pivot or --per.
  bool keepsGroups = false;
};

// Finishes the aggregation, which is then spent unless the view keeps its groups, and writes its rows. Every error but
// a failed write comes before the first row, and by then `outcome` is complete.
void rank(Aggregation& aggregation, const ResultSchema& schema, const Ranking& ranking, RowWriter& writer,
          ResultStats& outcome, const View& view = {});

}  // namespace logmill

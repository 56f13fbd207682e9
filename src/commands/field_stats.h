// Computes what `inspect --stats` says about each field. A plan counts the records with each value of each field, so
// the figures are exact, and the counts spill like those of any query.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/batch.h"
#include "format/schema.h"
#include "plan/plan.h"
#include "value/column.h"

namespace logmill {

struct FieldStats {
  struct Extreme {
    std::string order{};  // Empty if the field has no value.
    Tag tag = Tag::kMissing;
    std::string text{};
  };
  struct Frequency {
    std::string value;
    std::uint64_t count;
  };

  std::string name;
  std::uint64_t missing = 0;
  std::uint64_t distinct = 0;
  // Numbers and times come before other texts, as in `clean --sort`.
  Extreme least{};
  Extreme greatest{};
  std::vector<Frequency> commonest{};
};

// Plans the count of these fields' values, in the records that pass the filter of `ofQuery`.
Plan planFieldStats(const Plan& ofQuery, std::span<const std::string> names);

// Returns the statistics of one file, from the groups that a plan of planFieldStats gave.
std::vector<FieldStats> fieldStatsOf(Aggregation& groups, const Plan& plan, const Schema& schema, const Origin& origin);

}  // namespace logmill

// Unfinished results, written by one run and added up by another.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "output/sink.h"
#include "plan/plan.h"
#include "store/blocks.h"
#include "store/stored_plan.h"

namespace logmill {

// With several sinks, each gets a whole partial result with its share of the keys, and the first has the counters.
void writePartial(std::deque<Sink>& sinks, const StoredPlan& plan, const Account& account, Aggregation& aggregation);

class MergedParts {
 public:
  explicit MergedParts(ResourceBudget budget) : budget_(std::move(budget)) {}

  // The file holds one part or several in a row. One from another query is a usage error.
  void add(const std::string& path);

  // These three are empty until a part has been added. The plan ends with the final groups.
  std::optional<StoredPlan> stored;
  Plan plan;
  std::optional<Aggregation> aggregation;
  Account account;

 private:
  void addPart(BlockReader& reader);

  ResourceBudget budget_;
  std::string firstFile_;
};

}  // namespace logmill

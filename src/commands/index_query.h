// Decides whether a job uses the index, and what it looks up there.
#pragma once

#include <optional>
#include <span>

#include "aggregate/resource_budget.h"
#include "commands/split_source.h"
#include "engine/input_file.h"
#include "index/index.h"
#include "input/split.h"
#include "plan/plan.h"

namespace logmill {

// Returns nothing if the index could not help the plan, or if the input is too small to be worth opening it.
std::optional<IndexQuery> indexQueryOf(const Plan& plan, const JobOptions& options, const InputOptions& input,
                                       std::span<const Split> splits, const ResourceBudget& budget);

}  // namespace logmill

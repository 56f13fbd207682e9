// The presenter lays a result out as a table for people. No stage of a plan knows the size of the screen. The
// presenter may run other row stages than the plan's, to show the same groups better.
#pragma once

#include <cstdint>
#include <optional>

#include "aggregate/aggregation.h"
#include "output/result.h"
#include "plan/plan.h"
#include "result/executor.h"

namespace logmill {

struct Viewport {
  std::optional<std::uint64_t> mostRows{};  // A time series that is cut short keeps its newest rows.
  std::size_t width = 0;                    // 0 if the table does not go to a terminal.
};

// How much of the plan's result a terminal shows by default.
Viewport viewportOfTerminal(const Plan& plan, std::size_t width);

// Does what `finishResult` does, for a writer of tables.
void presentTable(const Plan& plan, Aggregation& stored, RowWriter& writer, ResultStats& stats,
                  const Viewport& viewport);

}  // namespace logmill

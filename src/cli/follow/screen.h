// A table that is redrawn in place, on the terminal's alternate screen.
#pragma once

#include <string>

#include "aggregate/aggregation.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/plan.h"
#include "result/executor.h"

namespace logmill {

// While it lives the terminal is its own, and afterwards it is as it was. There can be only one.
class Screen {
 public:
  explicit Screen(Sink& terminal);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Whether the window has been resized, or the process stopped and continued, since it was last drawn.
  [[nodiscard]] static bool isSpoilt();

  // As many rows as fit, and of a series its newest, with `status` under them. It spends the aggregation.
  void draw(Aggregation& aggregation, const Plan& plan, OutputOptions options, const std::string& status,
            ResultStats& stats);

 private:
  Sink& terminal_;
};

}  // namespace logmill

// A table that is redrawn in place, on the terminal's alternate screen.
#pragma once

#include <string>

#include "aggregate/aggregation.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/plan.h"
#include "result/executor.h"

namespace logmill {

// A Screen takes over the terminal, and restores it when destroyed. Only one may exist at a time.
class Screen {
 public:
  explicit Screen(Sink& terminal);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // Whether the window has been resized, or the process stopped and continued, since the last draw.
  [[nodiscard]] static bool needsRedraw();

  // Whether `q` has been pressed. From the first call on, the screen takes all keys.
  [[nodiscard]] static bool wasQuit();

  // Draws as many rows as fit (the newest, for a time series), with `status` under them. This consumes the aggregation.
  void draw(Aggregation& aggregation, const Plan& plan, OutputOptions options, const std::string& status,
            ResultStats& stats);

 private:
  Sink& terminal_;
};

}  // namespace logmill

// A table that is redrawn in place, on the terminal's alternate screen.
#pragma once

#include <string>

#include "aggregate/aggregation.h"
#include "output/sink.h"
#include "output/writers.h"
#include "query/query.h"
#include "result/rank.h"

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
  void draw(Aggregation& aggregation, const Query& query, OutputOptions options, const std::string& status,
            ResultStats& outcome);

 private:
  Sink& terminal_;
};

}  // namespace logmill

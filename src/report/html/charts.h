// Draws the timeline as SVG bar charts. They stretch to any width without a script, while their text keeps its size.
#pragma once

#include <string>

#include "report/panels/panel.h"

namespace logmill {

// Returns a chart for each measure of the panel, which must have at least one row.
std::string timelineCharts(const Panel& timeline);

}  // namespace logmill

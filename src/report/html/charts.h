// Draws the report's charts: the timeline's bars, and the heat map of busy hours.
#pragma once

#include <string>
#include <string_view>

#include "report/panels/panel.h"

namespace logmill {

// Returns an SVG bar chart for each measure of the panel, which must have at least one row. The charts stretch to any
// width without a script, while their text keeps its size.
std::string timelineCharts(const Panel& timeline, bool logSpansYears);

// Returns a table of weekdays by hours, from a panel of hourly record counts. `record` is the noun for one record.
std::string heatMap(const Panel& hours, std::string_view record);

}  // namespace logmill

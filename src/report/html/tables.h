// Renders a panel's rows as a table. Each number's cell holds the exact value in `data-value`.
#pragma once

#include <string>

#include "report/panels/panel.h"

namespace logmill {

// Returns a table with a bar and a share for each key. The first rows are visible, and the reader can expand the rest.
// Rows that are among the top only by another column are included but hidden, so that the script can sort by it.
std::string rankingTable(const Panel& panel);

// Returns the timeline as a collapsed table. The page's script takes the charts' hover values from it.
std::string timelineTable(const Panel& timeline);

}  // namespace logmill

// Renders a panel's rows as a table. Each number's cell holds the exact value in `data-value`.
#pragma once

#include <optional>
#include <string>

#include "report/panels/panel.h"
#include "value/calendar.h"

namespace logmill {

// What the tables need to know of the period that the report covers.
struct TableTimes {
  bool spanYears = false;
  std::optional<Instant> newAfter{};  // A row whose first record is later than this is marked as new.
};

// Returns a table with a bar and a share for each key. The first rows are visible, and the reader can expand the rest.
// Rows that are among the top only by another column are included but hidden, so that the script can sort by it.
std::string rankingTable(const Panel& panel, const TableTimes& times);

// Returns the timeline as a collapsed table. The page's script takes the charts' hover values from it.
std::string timelineTable(const Panel& timeline, const TableTimes& times);

}  // namespace logmill

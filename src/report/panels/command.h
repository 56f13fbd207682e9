// The command lines that the page shows.
#pragma once

#include <string>

#include "report/panels/panel.h"
#include "report/panels/spec.h"
#include "value/calendar.h"

namespace logmill {

// The panel's aggregates, as `--agg` takes them.
std::string aggregateList(const PanelSpec& panel);

// The command and the panel's own options.
std::string panelCommand(const Panel& panel);

// What to put after the command for the hours, to get their mean for each weekday and hour.
std::string meansCommand(const Zone& zone);

}  // namespace logmill

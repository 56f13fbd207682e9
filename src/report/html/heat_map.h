#pragma once

#include <string>
#include <string_view>

#include "report/panels/panel.h"

namespace logmill {

// Returns a table of weekdays by hours, from a panel of hourly record counts. `record` is the noun for one record.
std::string heatMap(const Panel& hours, std::string_view record);

}  // namespace logmill

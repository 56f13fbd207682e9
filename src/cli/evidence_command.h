// The `clean` command that shows the records behind a row of `explain`.
#pragma once

#include <span>
#include <string>

#include "cli/options/arguments.h"
#include "cli/options/settings.h"
#include "query/parsed_query.h"
#include "value/column.h"

namespace logmill {

std::string evidenceCommand(std::span<const Value> row, const ParsedQuery& query, const Settings& settings,
                            const Arguments& arguments);

}  // namespace logmill

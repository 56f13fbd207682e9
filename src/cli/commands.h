// The entry points of the commands, which main() calls with the checked settings.
#pragma once

#include "base/error.h"
#include "cli/options/arguments.h"
#include "cli/options/settings.h"

namespace logmill {

// Runs `clean`, `query`, or any other command that is one query.
ExitCode runQuery(const Settings& settings, const Arguments& arguments);
// Handles --plan: prints how to spread such a command over machines, and reads no input.
ExitCode runPlan(const Settings& settings, const Arguments& arguments);

ExitCode runMerge(const Settings& settings);
ExitCode runInspect(const Settings& settings);
ExitCode runReport(const Settings& settings, const Arguments& arguments);

}  // namespace logmill

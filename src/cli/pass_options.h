// From the command line to the options of a pass.
#pragma once

#include <optional>

#include "cli/options/arguments.h"
#include "cli/options/settings.h"
#include "commands/job.h"
#include "input/followed_files.h"
#include "query/parsed_query.h"

namespace logmill {

// Lists and checks the inputs. `followed` is made if the run follows. It and the settings must outlive the pass.
PassOptions passOptionsOf(const Settings& settings, const Arguments& arguments, const ParsedQuery& question,
                          std::optional<FollowedFiles>& followed);

}  // namespace logmill

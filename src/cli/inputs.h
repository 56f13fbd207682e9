#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/options/settings.h"
#include "commands/job_options.h"
#include "input/followed_files.h"
#include "input/paths.h"
#include "query/parsed_query.h"

namespace logmill {

// The files to read. A name that cannot be read is an error, unless the run is to keep going. It is a usage error
// if an output is one of them, or another output.
Listing checkedInputs(const Settings& settings);

// The checked inputs of a job. If the job follows, `followed` is made. It and the settings must outlive the job.
JobInputs jobInputsOf(const Settings& settings, const ParsedQuery& query, std::optional<FollowedFiles>& followed);

// It is a usage error if an output is one of the files that options name.
void checkNotOverwritten(const Settings& settings, std::span<const std::string> filesRead);

// Where the result goes: one path, or one for each partition.
std::vector<std::string> resultPaths(const Settings& settings);

}  // namespace logmill

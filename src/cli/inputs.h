// Lists a command's input files, and checks that no output would overwrite one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/options/settings.h"
#include "commands/split_source.h"
#include "input/followed_files.h"
#include "input/paths.h"
#include "query/parsed_query.h"

namespace logmill {

// Lists the files to read. A name that cannot be read is an error, unless --keep-going is given. It is a usage error if
// an output would overwrite an input or another output.
Listing checkedInputs(const Settings& settings);

// Lists and checks a job's inputs. With --follow, it also creates `followed`. Both `followed` and the settings must
// outlive the job.
JobInputs jobInputsOf(const Settings& settings, const ParsedQuery& query, std::optional<FollowedFiles>& followed);

// Throws a usage error if an output would overwrite one of `filesRead`, the files that options name.
void checkNotOverwritten(const Settings& settings, std::span<const std::string> filesRead);

// Returns the path of the result, or with --partitions one path for each partition.
std::vector<std::string> resultPaths(const Settings& settings);

}  // namespace logmill

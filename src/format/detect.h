// Which format a file is in.
#pragma once

#include <string>
#include <vector>

#include "format/format.h"

namespace logmill {

std::vector<std::string> formatNames();

// The sample has at least one line that is not blank.
Reading detect(const Sample& sample, const FormatOptions& options);

// For what a container runtime wraps, which cannot be a format that needs to see the file from its start.
Reading detectWrapped(const Sample& sample, const FormatOptions& options);

// Whether the layout has the fields that the query uses.
bool serves(const Layout& layout, const FormatOptions& options);

}  // namespace logmill

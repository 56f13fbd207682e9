// From a file's first lines and the input options to its reading.
#pragma once

#include <string_view>

#include "format/file_format.h"
#include "format/format.h"

namespace logmill {

// Whether the lines are mostly the end of a stack trace, or end inside a quoted cell, and so may not show what their
// file is like.
bool needsLongerSample(std::string_view wholeLines);

// The sample has at least one line that is not blank.
Detection detect(const Sample& sample, const FormatOptions& options);

}  // namespace logmill

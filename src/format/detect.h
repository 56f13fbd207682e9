// Detects the FileFormat of a file from its first lines and the user's input options.
#pragma once

#include <string_view>

#include "format/file_format.h"
#include "format/format.h"

namespace logmill {

// Returns whether the lines may not show what their file is like, because they are mostly the end of a stack trace or
// because they end inside a quoted cell.
bool needsLongerSample(std::string_view wholeLines);

// The sample must have at least one line that is not blank.
Detection detect(const Sample& sample, const FormatOptions& options);

// The last step of `detect`, in inference.cpp. It fills in what only the values can show, such as the time field and
// the order of day and month. `lines` is the sample below its header, and must be padded.
void inferFromValues(std::string_view lines, const FormatOptions& options, FileFormat& fileFormat);

}  // namespace logmill

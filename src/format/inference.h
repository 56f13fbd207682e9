// The options of a reading that only the values of its first records can settle, whatever the format.
#pragma once

#include <string_view>

#include "format/file_format.h"

namespace logmill {

// Finds the field of times and the field of levels where no usual name shows them, and the order of day and month where
// only one fits every record. The lines are the sample below its header, and have their padding.
void inferFromValues(std::string_view lines, FileFormat& fileFormat);

}  // namespace logmill

// Infers the parts of a FileFormat that only the values in the first records can show, whatever the format.
#pragma once

#include <string_view>

#include "format/file_format.h"

namespace logmill {

// Finds the time field and the level field if no field has a usual name, and the order of day and month if only one
// order fits every record. `lines` is the sample below its header, and must be padded.
void inferFromValues(std::string_view lines, FileFormat& fileFormat);

}  // namespace logmill

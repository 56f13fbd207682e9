// Infers the parts of a FileFormat that only the values in the first records can show, whatever the format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "format/file_format.h"

namespace logmill {

// Finds the time field and the level field if no field has a usual name, and the order of day and month if only one
// order fits every record. `lines` is the sample below its header, and must be padded.
void inferFromValues(std::string_view lines, FileFormat& fileFormat);

// Notes in the file format which of the named fields mostly hold written times in these lines.
void findFieldsOfTimes(std::string_view lines, std::span<const std::string> names, FileFormat& fileFormat);

// Returns whether the field with a time's name holds only times of day, or numbers that are no times.
bool holdsUndatedTimes(std::string_view lines, const FileFormat& fileFormat);

}  // namespace logmill

// Parses the table file of a lookup() call.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "functions/lookup.h"

namespace logmill {

// Returns a table that maps the file's first column to `column`, which is a name in the header or a number. It is a
// usage error if the file has no such column, or has two answers for a key and `keepsFirstAnswer` is false.
std::shared_ptr<const LookupTable> lookupTableOf(const std::vector<std::string>& lines, const std::string& path,
                                                 const std::string& column, bool keepsFirstAnswer);

}  // namespace logmill

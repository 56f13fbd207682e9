// The lines of a W3C log that start with #, which say how the rows below them are read. Zeek and Exchange name the
// columns of their tables in the same way.
#pragma once

#include <memory>
#include <string_view>

#include "format/file_format.h"
#include "format/framer.h"

namespace logmill {

inline constexpr std::string_view kW3cFields = "#Fields:";
inline constexpr std::string_view kW3cDate = "#Date:";

// Returns a framer that ends a piece before each directive, and gives each piece its own file format.
std::unique_ptr<Framer> makeW3cFramer(const FileFormat& first);

// Returns `first` with the directives in `lines` applied, up to the first rows that have a #Fields line above them.
FileFormat firstW3cFormat(const FileFormat& first, std::string_view lines);

}  // namespace logmill

// What the functions of a query do. But for `toInteger`, each leaves a missing value missing.
#pragma once

#include <string>
#include <vector>

#include "format/layout.h"

namespace logmill {

// The integer with no plus sign or leading zeros, or kNotANumber.
Transform toInteger(DecimalMark mark);
Transform toLowerCase();
// Applies `decode` to values that hold one of `marks`.
Transform decodeWith(std::string (*decode)(std::string_view), std::string_view marks);
// The first value of a parameter in a query string, as logged.
Transform parameter(const std::string& name);
// A value that is no address stays as it is.
Transform networkOf(unsigned prefixV4, unsigned prefixV6);
// A bad pattern or replacement is a usage error.
Transform replace(const std::string& pattern, const std::string& replacement);
// From a table's first column to its second. A table without two columns is a usage error.
Transform lookUp(const std::vector<std::string>& lines, const std::string& path);

// A missing size is 0.
Transform zeroIfMissing();

std::string_view lowerCased(std::string_view text, Arena& scratch);

}  // namespace logmill

// Numbers as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// Adds thousands separators, so that 1234567.5 becomes 1,234,567.5.
std::string withThousands(std::string_view number);
inline std::string withThousands(std::uint64_t number) { return withThousands(std::to_string(number)); }

// Returns a count with its noun, such as "1 file" or "1,200 files".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(withThousands(count), " ", noun, count == 1 ? "" : "s");
}

// Formats a size in decimal units, so that 1234567 becomes 1.23 MB.
std::string readableSize(double bytes);

}  // namespace logmill

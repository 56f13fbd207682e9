// Refuses files that are not text. Reading one as text would silently give a wrong answer.
#pragma once

#include <string>
#include <string_view>

namespace logmill {

// The number of bytes that `refuseKnownKind` examines.
inline constexpr std::size_t kMagicBytes = 264;

// Throws an Error if `start` has the magic number of a known non-text format. It names the file and says what to do.
void refuseKnownKind(std::string_view start, const std::string& fileName);
// Throws an Error that names the file if most of `start` is in lines with control bytes, and those bytes are of several
// kinds. So a log with a few binary lines is accepted, and so is one that uses a control byte as a separator.
void refuseBinary(std::string_view start, const std::string& fileName);

}  // namespace logmill

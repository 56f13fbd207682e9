// Puts together the long messages that a container runtime has cut into pieces.
#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/framer.h"

namespace logmill {

// The framer that does so for a reading, and hands the lines on to `inner`, which may be null. With no container in the
// reading, it is just `inner`. The lines must have their padding.
std::unique_ptr<Framer> joiningPieces(const FileFormat& fileFormat, std::unique_ptr<Framer> inner);

}  // namespace logmill

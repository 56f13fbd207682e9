// Joins the long messages that a container runtime has cut into pieces.
#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/framer.h"

namespace logmill {

// Returns a framer that joins pieces and passes the lines on to `inner`, which may be null. If the file format has no
// container, returns `inner` itself. The lines must be padded.
std::unique_ptr<Framer> joiningPieces(const FileFormat& fileFormat, std::unique_ptr<Framer> inner);

}  // namespace logmill

// Cuts a log whose records span lines into pieces that hold whole records.
#pragma once

#include <memory>

#include "format/folding.h"
#include "format/framer.h"

namespace logmill {

std::unique_ptr<Framer> makeFoldingFramer(std::unique_ptr<Folding> folding);

}  // namespace logmill

// The framer that cuts a log with multiline records into frames of whole records.
#pragma once

#include <memory>

#include "format/framer.h"
#include "format/multiline.h"

namespace logmill {

std::unique_ptr<Framer> makeMultilineFramer(std::unique_ptr<MultilineRules> multiline);

}  // namespace logmill

// The framer that cuts a log with multiline records into frames of whole records.
#pragma once

#include <memory>

#include "format/framer.h"
#include "format/multiline.h"

namespace logmill {

// Returns the offset of the last of these whole lines such that neither it nor any later line can depend on a line
// before it. Returns 0 if there is none.
std::size_t lastSureCut(MultilineRules& multiline, std::string_view lines);

// Returns such an offset soon after `offset`, or else the end of the lines. `multiline` may be null.
std::size_t sureCutAfter(MultilineRules* multiline, std::string_view lines, std::size_t offset);

std::unique_ptr<Framer> makeMultilineFramer(std::unique_ptr<MultilineRules> multiline);

}  // namespace logmill

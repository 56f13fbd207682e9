// Parsers that work on the lines of any format.
#pragma once

#include <memory>

#include "format/parser.h"

namespace logmill {

// Drops the records that held bytes which mean nothing in their encoding.
std::unique_ptr<Parser> makeDecodingCheck();

// Skips the lines by which `tail` and `head` name each of several files.
std::unique_ptr<Parser> skippingBanners(std::unique_ptr<Parser> ofOthers);

// Fills `times` with the first date and clock in each line.
std::unique_ptr<Parser> makeFirstTimeParser(Texts& times);

}  // namespace logmill

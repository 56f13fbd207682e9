// Parsers that work on the lines of any format.
#pragma once

#include <memory>

#include "format/parser.h"

namespace logmill {

// Makes a parser that drops the records with bytes that are invalid in the file's encoding.
std::unique_ptr<Parser> makeDecodingCheck();

// Wraps a parser so that it skips the "==> a.log <==" lines that `tail` and `head` print between files.
std::unique_ptr<Parser> skippingBanners(std::unique_ptr<Parser> ofOthers);

// Makes a parser that fills `times` with the first date and time of day in each line.
std::unique_ptr<Parser> makeFirstTimeParser(Texts& times);

}  // namespace logmill

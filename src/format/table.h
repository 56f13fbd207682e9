// The formats that are columns and nothing more: tsv, csv, hive, space and text.
#pragma once

#include <string_view>

#include "format/format.h"

namespace logmill {

// The format that --delimiter alone asks for.
std::string_view formatOfDelimiter(char delimiter);

// Whether the sample's lines usually have blanks between words.
bool hasSeveralWords(const Sample& sample);

}  // namespace logmill

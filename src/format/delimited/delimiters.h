// Detects which delimiter, if any, separates the columns of a sample.
#pragma once

#include <string_view>

#include "format/file_format.h"
#include "format/format.h"

namespace logmill {

// Returns the name of the format that --delimiter implies when no --format is given.
std::string_view formatOfDelimiter(char delimiter);

// Each of these returns how many lines of the sample are rows of its kind of table.
std::size_t countTsv(const Sample& sample, const FormatOptions& options);
std::size_t countHive(const Sample& sample, const FormatOptions& options);
std::size_t countCsv(const Sample& sample, const FormatOptions& options);
// These two look for words that stand in columns, or for one word to a line. They count either all lines or none.
std::size_t countSpaced(const Sample& sample, const FormatOptions& options);
std::size_t countOneColumn(const Sample& sample, const FormatOptions& options);

Dialect tsvDialectOf(const Sample& sample, const FormatOptions& options);
Dialect csvDialectOf(const Sample& sample, const FormatOptions& options);

// Returns true if the sample starts with a line such as "sep=;", by which Excel names the delimiter.
bool startsWithSeparatorLine(const Sample& sample);

}  // namespace logmill

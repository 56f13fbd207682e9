// What, if anything, stands between the columns of a sample.
#pragma once

#include <string_view>

#include "format/file_format.h"
#include "format/format.h"

namespace logmill {

// The format that --delimiter alone asks for.
std::string_view formatOfDelimiter(char delimiter);

// How many lines are rows of such a table.
std::size_t countTsv(const Sample& sample, const FormatOptions& options);
std::size_t countHive(const Sample& sample, const FormatOptions& options);
std::size_t countCsv(const Sample& sample, const FormatOptions& options);
// These two are for lines with no delimiter, whose words stand in columns or are one to a line. All count, or none.
std::size_t countSpaced(const Sample& sample, const FormatOptions& options);
std::size_t countOneColumn(const Sample& sample, const FormatOptions& options);

Dialect tsvDialectOf(const Sample& sample, const FormatOptions& options);
Dialect csvDialectOf(const Sample& sample, const FormatOptions& options);

// Whether the sample starts with a line such as sep=; by which Excel names the delimiter.
bool startsWithSeparatorLine(const Sample& sample);

}  // namespace logmill

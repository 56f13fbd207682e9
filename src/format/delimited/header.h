// Decides which row of a table, if any, names its columns. One rule serves every delimiter.
#pragma once

#include <optional>

#include "format/delimited/grid.h"
#include "format/file_format.h"
#include "format/format.h"

namespace logmill {

struct HeaderChoice {
  std::optional<std::size_t> header;    // The index of the header's record. Records above it are titles.
  std::optional<std::size_t> firstRow;  // The index of the first record that was considered.
  Detection::Header certainty = Detection::Header::kNoDoubt;
};

inline constexpr std::size_t kMostTitles = 10;

// Returns true if the query uses the whole first line as a field name, as it would for a table of one column.
bool isFirstLineNamed(const Sample& sample, const FormatOptions& options);

HeaderChoice chooseHeader(const Grid& grid, const FormatOptions& options);

}  // namespace logmill

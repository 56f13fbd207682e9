// Which row of a table, if any, names its columns. One rule serves every delimiter.
#pragma once

#include <optional>

#include "format/delimited/grid.h"
#include "format/file_format.h"
#include "format/format.h"

namespace logmill {

struct HeaderChoice {
  std::optional<std::size_t> header;    // the record that is one; those above it are titles
  std::optional<std::size_t> firstRow;  // the record that was considered
  Detection::Header remark = Detection::Header::kNoDoubt;
};

inline constexpr std::size_t kMostTitles = 10;

// Whether the query takes all of the first line for a name, as it would that of a single column.
bool isFirstLineNamed(const Sample& sample, const FormatOptions& options);

HeaderChoice chooseHeader(const Grid& grid, const FormatOptions& options);

}  // namespace logmill

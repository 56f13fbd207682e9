// The rows of totals that a spreadsheet may have among its data: those whose first filled cell is a label such as
// Total.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/text/text.h"
#include "format/delimited/grid.h"
#include "format/reading.h"

namespace logmill {

// A quick look at a line, which all such rows pass.
inline bool mayBeRowOfTotals(std::string_view line, char delimiter) {
  while (!line.empty() && (line[0] == delimiter || line[0] == '"' || isSpace(line[0]))) line.remove_prefix(1);
  if (line.size() < 5 || !isLetter(line[0])) return false;
  const std::string_view start = line.substr(0, 3);
  return equalIgnoringCase(start, "tot") || equalIgnoringCase(start, "sub") || equalIgnoringCase(start, "gra");
}

// Where a row of totals has its label.
std::optional<std::size_t> labelOfTotalsIn(std::span<const std::string_view> cells);

// The same, for one that is worth a warning where the label could be a value: it has a capital, and no words follow.
std::optional<std::size_t> labelOfLikelyTotalsIn(std::span<const std::string_view> cells);

// Of a table with a header. They are skipped unless the other rows start with words too.
Reading::Totals totalsOf(const Grid& grid, std::size_t firstData);

}  // namespace logmill

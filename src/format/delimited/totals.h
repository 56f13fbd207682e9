// Recognises a spreadsheet's rows of totals, whose first filled cell is a label such as Total.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/text/text.h"
#include "format/delimited/grid.h"
#include "format/file_format.h"
#include "format/framer.h"

namespace logmill {

// This quick test is true for every row of totals, and false for most other lines.
inline bool mayBeRowOfTotals(std::string_view line, char delimiter) {
  while (!line.empty() && (line[0] == delimiter || line[0] == '"' || line[0] == '*' || isSpace(line[0])))
    line.remove_prefix(1);
  if (line.size() < 5 || isDigit(line[0])) return false;
  const auto startsWith = [start = line.substr(0, 3)](std::string_view letters) {
    return equalIgnoringCase(start, letters);
  };
  return !isAscii(line[0]) || startsWith("tot") || startsWith("sub") || startsWith("sum") || startsWith("gra") ||
         startsWith("ges") || startsWith("som");
}

// Returns the index of the cell with the label, or nullopt if this is no row of totals.
std::optional<std::size_t> labelOfTotalsIn(std::span<const std::string_view> cells);

// This stricter test is for tables in which the label could be a value, and finds the rows that deserve a warning. The
// label must not start with a small letter, and no words may follow it.
std::optional<std::size_t> labelOfLikelyTotalsIn(std::span<const std::string_view> cells);

// Decides how a table with a header treats rows of totals. They are skipped unless the other rows start with words too.
FileFormat::Totals totalsOf(const Grid& grid, std::size_t firstData);

// Even where the label could be a value, a table's last row is taken for totals if it has the label. The returned
// framer gives that row a file format that skips it or warns of it, and passes all other lines to `inner`, which may be
// null. If the file format has no need of this, `inner` itself is returned.
std::unique_ptr<Framer> skippingLastTotals(const FileFormat& fileFormat, std::unique_ptr<Framer> inner);

}  // namespace logmill

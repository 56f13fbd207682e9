// The rows of totals that a spreadsheet may have among its data: those whose first filled cell is a label such as
// Total.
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

// A quick look at a line, which all such rows pass.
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

// Where a row of totals has its label.
std::optional<std::size_t> labelOfTotalsIn(std::span<const std::string_view> cells);

// The same, for one that is worth a warning where the label could be a value: it has a capital, and no words follow.
std::optional<std::size_t> labelOfLikelyTotalsIn(std::span<const std::string_view> cells);

// Of a table with a header. They are skipped unless the other rows start with words too.
FileFormat::Totals totalsOf(const Grid& grid, std::size_t firstData);

// Where the label could be a value, the table's last row is still one of totals if it has it. The framer gives that row
// a reading that skips it, and hands all other lines on to `inner`, which may be null. For a reading that has no use
// for that, it is just `inner`.
std::unique_ptr<Framer> skippingLastTotals(const FileFormat& fileFormat, std::unique_ptr<Framer> inner);

}  // namespace logmill

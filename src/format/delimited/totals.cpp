#include "format/delimited/totals.h"

#include <algorithm>

#include "base/text/utf8.h"

namespace logmill {
namespace {

std::size_t firstFilledOf(std::span<const std::string_view> cells) {
  const auto isFilled = [](std::string_view cell) { return !trim(cell).empty(); };
  return static_cast<std::size_t>(std::ranges::find_if(cells, isFilled) - cells.begin());
}

}  // namespace

std::optional<std::size_t> labelOfTotalsIn(std::span<const std::string_view> cells) {
  const std::size_t first = firstFilledOf(cells);
  std::string_view label = first < cells.size() ? trim(cells[first]) : "";
  if (label.ends_with(':')) label.remove_suffix(1);
  return isAmong(lowerCase(label), {"total", "totals", "subtotal", "grand total"}) ? std::optional(first)
                                                                                   : std::nullopt;
}

std::optional<std::size_t> labelOfLikelyTotalsIn(std::span<const std::string_view> cells) {
  const std::optional<std::size_t> label = labelOfTotalsIn(cells);
  const auto hasLetters = [](std::string_view cell) { return std::ranges::any_of(cell, isLetter); };
  return label && trim(cells[*label])[0] <= 'Z' && std::ranges::none_of(cells.subspan(*label + 1), hasLetters)
             ? label
             : std::nullopt;
}

Reading::Totals totalsOf(const Grid& grid, std::size_t firstData) {
  std::size_t rows = 0;
  std::size_t typed = 0;
  for (const Grid::Record& record : std::span(grid.records()).subspan(firstData)) {
    if (labelOfTotalsIn(record.cells)) continue;
    ++rows;
    typed += kindOfCell(record.cells.at(firstFilledOf(record.cells))) > CellKind::kText ? 1 : 0;
  }
  return 2 * typed > rows ? Reading::Totals::kSkipped : Reading::Totals::kInDoubt;
}

}  // namespace logmill

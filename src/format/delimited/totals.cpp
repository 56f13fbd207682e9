#include "format/delimited/totals.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/text/utf8.h"
#include "format/delimited/columns.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

std::size_t firstFilledOf(std::span<const std::string_view> cells) {
  const auto isFilled = [](std::string_view cell) { return !trim(cell).empty(); };
  return static_cast<std::size_t>(std::ranges::find_if(cells, isFilled) - cells.begin());
}

class LastTotalsFramer final : public Framer {
 public:
  LastTotalsFramer(const FileFormat& fileFormat, std::unique_ptr<Framer> inner)
      : ofLastRow_(std::make_shared<FileFormat>(fileFormat)), inner_(std::move(inner)) {}

  // A last row with a label such as Total is held back until it is known whether any row follows it.
  Frame frame(std::string_view lines, std::size_t knownPlain, Ending ending) override {
    const bool mayBeLast = ending == Ending::kMoreFollows || ending == Ending::kFinal;
    const std::size_t last = !mayBeLast ? kNotFound : lastRowOfTotalsIn(lines);
    if (last == 0 && ending != Ending::kFinal) return {};
    if (last == 0) {
      // A table with no header may be a count of words, so there a label in small letters gets only a warning.
      const bool isSure = !ofLastRow_->header.empty() || labelOfLikelyTotalsIn(cells_);
      ofLastRow_->totals = isSure ? FileFormat::Totals::kSkipped : FileFormat::Totals::kInDoubt;
      return {.size = lines.size(), .fileFormat = ofLastRow_};
    }
    lines = lines.substr(0, last);
    return inner_ ? inner_->frame(lines, std::min(knownPlain, lines.size()), ending) : Frame{.size = lines.size()};
  }

  [[nodiscard]] bool passesOverLines() const override { return inner_ && inner_->passesOverLines(); }
  [[nodiscard]] std::size_t plainSize(std::string_view lines) const override { return inner_->plainSize(lines); }

  void skip(std::uint64_t size) override {
    if (inner_) inner_->skip(size);
  }

 private:
  // Looks at the last line that is neither blank nor a ruler. Returns its offset if it is a row of totals with a
  // number, or else kNotFound.
  std::size_t lastRowOfTotalsIn(std::string_view lines) {
    const Dialect dialect = ofLastRow_->dialect;
    std::string_view row;
    while (!lines.empty() && (isBlankRow(row, dialect.delimiter) || isRuler(row, dialect))) row = takeLastLine(lines);
    Arena scratch;
    if (!mayBeRowOfTotals(row, dialect.delimiter) || (dialect.quoted && std::ranges::count(row, '"') % 2 == 1) ||
        splitCells(row, dialect, cells_, scratch))
      return kNotFound;
    const auto isNumber = [](std::string_view cell) { return kindOfCell(cell) == CellKind::kNumber; };
    return labelOfTotalsIn(cells_) && std::ranges::any_of(cells_, isNumber) ? lines.size() : kNotFound;
  }

  std::shared_ptr<FileFormat> ofLastRow_;
  std::unique_ptr<Framer> inner_;
  std::vector<std::string_view> cells_;
};

}  // namespace

std::unique_ptr<Framer> skippingLastTotals(const FileFormat& fileFormat, std::unique_ptr<Framer> inner) {
  const bool mayHaveOne = fileFormat.width > 1 && fileFormat.totals != FileFormat::Totals::kSkipped &&
                          fileFormat.envelopes.empty() && !namesInFieldsLine(fileFormat.header);
  return mayHaveOne ? std::make_unique<LastTotalsFramer>(fileFormat, std::move(inner)) : std::move(inner);
}

std::optional<std::size_t> labelOfTotalsIn(std::span<const std::string_view> cells) {
  const std::size_t first = firstFilledOf(cells);
  std::string_view label = first < cells.size() ? trim(cells[first]) : "";
  if (label.size() > 4 && consume(label, "**") && label.ends_with("**")) label.remove_suffix(2);
  if (label.ends_with(')')) label = trim(label.substr(0, label.find('(')));
  if (label.ends_with(':')) label.remove_suffix(1);
  const bool isLabel =
      isAmong(lowerCase(label), {"total", "totals", "subtotal", "grand total", "sum", "sum total", "summe", "gesamt",
                                 "totaal", "totale", "somme", "suma", "итого", "合计", "总计", "合計"});
  return isLabel ? std::optional(first) : std::nullopt;
}

std::optional<std::size_t> labelOfLikelyTotalsIn(std::span<const std::string_view> cells) {
  const std::optional<std::size_t> label = labelOfTotalsIn(cells);
  const auto hasLetters = [](std::string_view cell) { return std::ranges::any_of(cell, isLetter); };
  return label && !isSmallLetter(trim(cells[*label])[0]) && std::ranges::none_of(cells.subspan(*label + 1), hasLetters)
             ? label
             : std::nullopt;
}

FileFormat::Totals totalsOf(const Grid& grid, std::size_t firstData) {
  std::size_t rows = 0;
  std::size_t typed = 0;
  for (const Grid::Record& record : std::span(grid.records()).subspan(firstData)) {
    if (labelOfTotalsIn(record.cells)) continue;
    ++rows;
    typed += kindOfCell(record.cells.at(firstFilledOf(record.cells))) > CellKind::kText ? 1 : 0;
  }
  return 2 * typed > rows ? FileFormat::Totals::kSkipped : FileFormat::Totals::kInDoubt;
}

}  // namespace logmill

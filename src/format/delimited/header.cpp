// Only the first full-width row can be the header, so no later row is ever dropped because of a word that it contains.
// That row is evidently a header if it is all text, stands above numbers, times or addresses, and has no cell that
// repeats in its column. A row of data would fail one of these tests. An ambiguous row is taken as data, unless the
// query uses one of its cells as a field name.
#include "format/delimited/header.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"
#include "format/field.h"
#include "format/schema.h"
#include "functions/secrets.h"

namespace logmill {
namespace {

// A column name is a few words that contain nothing typical of a value.
bool looksLikeName(std::string_view cell) {
  constexpr std::ptrdiff_t kMostSpaces = 4;
  return cell.empty() || (!isDigit(cell[0]) && cell.find_first_of("=:[{<") == kNotFound &&
                          std::ranges::count(cell, ' ') <= kMostSpaces);
}

// A row that might be the header, and the tests that compare it with the rows below it.
class HeaderCandidate {
 public:
  HeaderCandidate(const Grid& grid, std::size_t row) : grid_(grid), row_(row), record_(grid.records()[row]) {}

  [[nodiscard]] bool isEvidentHeader() const {
    if (!isAllText() || anyColumn(&HeaderCandidate::repeatsBelow)) return false;
    // A single row of names is an export that has no data yet.
    const bool isLoneRow = row_ + 1 == grid_.records().size() && record_.extent <= grid_.usualWidth() &&
                           grid_.dialect().quoted && record_.extent > 1 &&
                           std::ranges::all_of(record_.cells, looksLikeName);
    return isLoneRow || anyColumn(&HeaderCandidate::namesTypedColumn);
  }

  [[nodiscard]] bool holdsUsedName(const FormatOptions& options) const {
    // --redact prints a header unchanged, so a row that holds a secret must not be taken for one.
    const bool mayNameSecrets =
        options.usesSecretNames && std::ranges::all_of(record_.cells, [](std::string_view cell) {
          return secretsIn(cell).empty() && addressesIn(cell).empty();
        });
    for (std::size_t column = 0; column < record_.extent; ++column) {
      const auto isIt = [&](const std::string& name) { return givesField(record_.cells[column], name); };
      const bool isUsed =
          std::ranges::any_of(options.queryNames, isIt) || (mayNameSecrets && namesSecret(record_.cells[column]));
      if (isUsed && !repeatsBelow(column)) return true;
    }
    return false;
  }

  // A row is data if it has a time above times, or an address above addresses. A number is no proof, since a year may
  // name a column. Between blanks, a word that repeats below also shows that the row is text and not a header.
  [[nodiscard]] bool couldBeHeader() const {
    return !anyColumn(&HeaderCandidate::hasKindOfColumn) &&
           !(grid_.dialect().delimiter == Dialect::kBlanks && anyColumn(&HeaderCandidate::repeatsBelow));
  }

  [[nodiscard]] bool isAllText() const { return !anyColumn(&HeaderCandidate::isTyped); }
  // For a row that was taken as data, returns true if a user might well think that it is a header.
  [[nodiscard]] bool isAmbiguous() const {
    return isAllText() && couldBeHeader() &&
           (!anyColumn(&HeaderCandidate::isTypedBelow) || anyColumn(&HeaderCandidate::namesTypedColumn));
  }

 private:
  [[nodiscard]] bool anyColumn(bool (HeaderCandidate::*holds)(std::size_t) const) const {
    for (std::size_t column = 0; column < record_.cells.size(); ++column) {
      if ((this->*holds)(column)) return true;
    }
    return false;
  }

  [[nodiscard]] CellKind kindOf(std::size_t column) const { return kindOfCell(record_.cells[column]); }
  [[nodiscard]] bool isTyped(std::size_t column) const { return kindOf(column) > CellKind::kText; }
  [[nodiscard]] bool isTypedBelow(std::size_t column) const {
    return grid_.kindOfColumn(column, row_ + 1) > CellKind::kText;
  }
  [[nodiscard]] bool namesTypedColumn(std::size_t column) const {
    return kindOf(column) == CellKind::kText && isTypedBelow(column);
  }

  [[nodiscard]] bool hasKindOfColumn(std::size_t column) const {
    return kindOf(column) > CellKind::kNumber && kindOf(column) == grid_.kindOfColumn(column, row_ + 1);
  }

  // A repeat of the whole row does not count, since concatenated files repeat their header.
  [[nodiscard]] bool repeatsBelow(std::size_t column) const {
    const std::string_view cell = trim(record_.cells[column]);
    const auto hasIt = [&](const Grid::Record& other) {
      const bool isRepeat = &other == &record_ || (other.text == record_.text && record_.cells.size() > 1);
      return !isRepeat && column < other.extent && trim(other.cells[column]) == cell;
    };
    return !cell.empty() &&
           std::any_of(grid_.records().begin() + static_cast<std::ptrdiff_t>(row_), grid_.records().end(), hasIt);
  }

  const Grid& grid_;
  std::size_t row_;
  const Grid::Record& record_;
};

// Returns true for a title such as "Exported today, by Ann" above a header that has no space after its commas.
bool isSentenceAboveHeader(const Grid& grid, std::size_t row) {
  const std::string spaced = {grid.dialect().delimiter, ' '};
  const auto isSpaced = [&](std::size_t at) { return contains(grid.records()[at].text, spaced); };
  return row + 2 < grid.records().size() && isSpaced(row) && !isSpaced(row + 1) &&
         HeaderCandidate(grid, row + 1).isEvidentHeader();
}

// Returns true if the first row is aligned and no row below has fewer words. A row has more if a cell holds a space.
bool headsAlignedRows(const Grid& grid) {
  const std::vector<Grid::Record>& records = grid.records();
  return grid.isAligned(0) && std::ranges::all_of(records, [&](const Grid::Record& record) {
           return record.extent >= records.front().extent;
         });
}

// Returns the candidates for the first full-width row, likeliest first, one for each way of measuring the width. The
// candidates differ where last cells are often blank, or where title lines outnumber the rows.
std::vector<std::size_t> firstFullRows(const Grid& grid) {
  const std::span<const Grid::Record> records = grid.records();
  const std::span<const Grid::Record> top = records.first(std::min(records.size(), kMostTitles + 1));
  const bool atBlanks = grid.dialect().delimiter == Dialect::kBlanks;
  std::vector<std::size_t> rows;
  const auto addFirstOf = [&](std::size_t full) {
    // A title may well have more words than its table has columns.
    const auto isFull = [&](const Grid::Record& record) {
      return atBlanks ? record.extent == full : record.extent >= full;
    };
    const auto row = static_cast<std::size_t>(std::ranges::find_if(top, isFull) - top.begin());
    if (row < top.size()) rows.push_back(!atBlanks && isSentenceAboveHeader(grid, row) ? row + 1 : row);
  };
  addFirstOf(grid.usualWidth());
  addFirstOf(grid.usualExtent());
  if (!rows.empty() && rows.back() > 0) {
    // A header may leave its last columns unnamed, and between blanks one name may be two words.
    const std::size_t above = records[rows.back() - 1].extent;
    const bool isAtTop = rows.back() == 1 && !contains(records[0].text, ", ");
    if (atBlanks ? above == grid.usualWidth() + 1 : above > 1 && (isAtTop || 2 * above > grid.usualWidth()))
      rows.push_back(rows.back() - 1);
  }
  if (records.empty()) return rows;
  if (headsAlignedRows(grid)) rows.insert(rows.begin(), 0);
  if (!atBlanks && records.back().extent > grid.usualWidth()) addFirstOf(records.back().extent);
  return rows;
}

}  // namespace

bool isFirstLineNamed(const Sample& sample, const FormatOptions& options) {
  return !sample.lines.empty() && std::ranges::any_of(options.queryNames, [&](const std::string& name) {
    return sameName(sample.lines.front(), name);
  });
}

HeaderChoice chooseHeader(const Grid& grid, const FormatOptions& options) {
  if (grid.startsWithFieldsLine()) return {.header = 0, .firstRow = 0};
  std::vector<std::size_t> rows = firstFullRows(grid);
  if (rows.empty() && options.header == true && !grid.records().empty()) rows = {0};
  if (rows.empty()) return {};
  HeaderChoice choice{.header = std::nullopt, .firstRow = rows.front()};
  if (options.header == false) return choice;

  for (const std::size_t row : rows) {
    const HeaderCandidate candidate(grid, row);
    const std::vector<std::string_view>& cells = grid.records()[row].cells;
    const bool isAsked = options.columns.empty() ? candidate.holdsUsedName(options) && candidate.couldBeHeader()
                                                 : std::equal(cells.begin(), cells.end(), options.columns.begin(),
                                                              options.columns.end(), sameName);
    if (!isAsked && !candidate.isEvidentHeader()) continue;
    choice.header = row;
    if (!isAsked && !options.header) choice.certainty = Detection::Header::kDetected;
    return choice;
  }
  if (options.header == true) return {.header = rows.front(), .firstRow = rows.front()};

  const HeaderCandidate candidate(grid, rows.front());
  const bool isTable =
      grid.usualWidth() > 1 && (grid.dialect().delimiter != Dialect::kBlanks || grid.records().size() > 1);
  if (isTable && options.columns.empty() && candidate.isAmbiguous()) {
    choice.certainty = Detection::Header::kCannotTell;
  }
  return choice;
}

}  // namespace logmill

// Only the first full-width row can be the header, so no row further down is ever lost to a word that it happens to
// hold. The file shows that this row is one when it is all text, stands above numbers, times or addresses, and has no
// cell that comes again in its column: a row of data would be like those below it in one of these ways. A row that
// the file leaves in doubt is data, unless the query uses one of its cells as a name.
#include "format/delimited/header.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"
#include "format/field.h"
#include "format/schema.h"

namespace logmill {
namespace {

// A name is a few words with no sign of a value in them.
bool looksLikeName(std::string_view cell) {
  constexpr std::ptrdiff_t kMostSpaces = 4;
  return cell.empty() || (!isDigit(cell[0]) && cell.find_first_of("=:[{<") == kNotFound &&
                          std::ranges::count(cell, ' ') <= kMostSpaces);
}

class HeaderJudge {
 public:
  HeaderJudge(const Grid& grid, std::size_t row) : grid_(grid), row_(row), record_(grid.records()[row]) {}

  [[nodiscard]] bool isShownByFile() const {
    if (!isAllText() || anyColumn(&HeaderJudge::comesAgain)) return false;
    // An export with no rows yet.
    const bool isLoneRow = row_ + 1 == grid_.records().size() && record_.extent <= grid_.usualWidth() &&
                           grid_.dialect().quoted && record_.extent > 1 &&
                           std::ranges::all_of(record_.cells, looksLikeName);
    return isLoneRow || anyColumn(&HeaderJudge::namesTypedColumn);
  }

  [[nodiscard]] bool holdsAnyOf(std::span<const std::string> names) const {
    for (std::size_t column = 0; column < record_.extent; ++column) {
      const auto isIt = [&](const std::string& name) { return givesField(record_.cells[column], name); };
      if (std::any_of(names.begin(), names.end(), isIt) && !comesAgain(column)) return true;
    }
    return false;
  }

  // Years may head columns of numbers, but a time does not head times. Words of prose repeat, and names do not.
  [[nodiscard]] bool couldBeHeader() const {
    return !anyColumn(&HeaderJudge::isLikeThoseBelow) &&
           !(grid_.dialect().delimiter == Dialect::kBlanks && anyColumn(&HeaderJudge::comesAgain));
  }

  [[nodiscard]] bool isAllText() const { return !anyColumn(&HeaderJudge::isTyped); }
  // Of a row that was not taken: whether people might well think it a header.
  [[nodiscard]] bool isInDoubt() const {
    return isAllText() && couldBeHeader() &&
           (!anyColumn(&HeaderJudge::isTypedBelow) || anyColumn(&HeaderJudge::namesTypedColumn));
  }

 private:
  [[nodiscard]] bool anyColumn(bool (HeaderJudge::*holds)(std::size_t) const) const {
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

  [[nodiscard]] bool isLikeThoseBelow(std::size_t column) const {
    return kindOf(column) > CellKind::kNumber && kindOf(column) == grid_.kindOfColumn(column, row_ + 1);
  }

  // A repeat of the whole row is a header again, as when files have been joined.
  [[nodiscard]] bool comesAgain(std::size_t column) const {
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

// As in "Exported today, by Ann", above a header that has no space after its commas.
bool isSentenceAboveHeader(const Grid& grid, std::size_t row) {
  const std::string spaced = {grid.dialect().delimiter, ' '};
  const auto isSpaced = [&](std::size_t at) { return contains(grid.records()[at].text, spaced); };
  return row + 2 < grid.records().size() && isSpaced(row) && !isSpaced(row + 1) &&
         HeaderJudge(grid, row + 1).isShownByFile();
}

// Whether the first row is lined up, and none below it has fewer words. They have more where a cell holds a space.
bool headsAlignedRows(const Grid& grid) {
  const std::vector<Grid::Record>& records = grid.records();
  return grid.isAligned(0) && std::all_of(records.begin(), records.end(), [&](const Grid::Record& record) {
           return record.extent >= records.front().extent;
         });
}

// The row that is the first of full width, by each way of measuring that, likeliest first. They differ where last cells
// are often blank, or where the titles outnumber the rows.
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
    const auto row = static_cast<std::size_t>(std::find_if(top.begin(), top.end(), isFull) - top.begin());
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
  return !sample.lines.empty() &&
         std::any_of(options.queryNames.begin(), options.queryNames.end(),
                     [&](const std::string& name) { return sameName(sample.lines.front(), name); });
}

HeaderChoice chooseHeader(const Grid& grid, const FormatOptions& options) {
  if (grid.startsWithFieldsLine()) return {.header = 0, .firstRow = 0};
  std::vector<std::size_t> rows = firstFullRows(grid);
  if (rows.empty() && options.header == true && !grid.records().empty()) rows = {0};
  if (rows.empty()) return {};
  HeaderChoice choice{.header = std::nullopt, .firstRow = rows.front()};
  if (options.header == false) return choice;

  for (const std::size_t row : rows) {
    const HeaderJudge judge(grid, row);
    const std::vector<std::string_view>& cells = grid.records()[row].cells;
    const bool isAsked = options.columns.empty() ? judge.holdsAnyOf(options.queryNames) && judge.couldBeHeader()
                                                 : std::equal(cells.begin(), cells.end(), options.columns.begin(),
                                                              options.columns.end(), sameName);
    if (!isAsked && !judge.isShownByFile()) continue;
    choice.header = row;
    if (!isAsked && !options.header) choice.remark = Detection::Header::kTakenUnasked;
    return choice;
  }
  if (options.header == true) {
    choice.header = rows.front();
    return choice;
  }

  const HeaderJudge judge(grid, rows.front());
  const bool isTable =
      grid.usualWidth() > 1 && (grid.dialect().delimiter != Dialect::kBlanks || grid.records().size() > 1);
  if (isTable && options.columns.empty() && judge.isInDoubt()) {
    choice.remark = Detection::Header::kCannotTell;
  }
  return choice;
}

}  // namespace logmill

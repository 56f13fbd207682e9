#include "query/syntax/lookup_table.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/delimited/grid.h"
#include "format/delimited/header.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "output/escape.h"
#include "value/number.h"

namespace logmill {
namespace {

// A table saved from a spreadsheet has whichever delimiter that uses.
Dialect dialectOf(const std::vector<std::string>& lines, const std::string& path) {
  const auto usedBy = [&](char delimiter) {
    return std::ranges::count_if(lines, [&](const std::string& line) { return contains(line, {&delimiter, 1}); });
  };
  Dialect dialect;
  for (const char other : {';', ',', '|'}) {
    if (usedBy(other) > usedBy(dialect.delimiter) && 2 * usedBy('\t') < std::ssize(lines)) dialect = {other, true};
  }
  if (!lines.empty() && usedBy(dialect.delimiter) == 0)
    failUsage(concat(printable(path), ": a lookup table needs two columns, with a tab between them"));
  if (dialect.delimiter == '\t')
    dialect.quoted = !lines.empty() && lines[0].starts_with('"') && contains(lines[0], "\"\t");
  return dialect;
}

// Returns the column's index, from 0. A name is searched for in the first few rows, since titles may precede the
// header.
std::size_t columnIndexOf(const std::string& column, const Grid& grid, const std::string& path) {
  const std::span<const Grid::Record> rows = grid.records();
  std::vector<std::string> names;
  for (const Grid::Record& row : rows.first(std::min(rows.size(), kMostTitles + 1))) {
    const auto cell = std::ranges::find_if(row.cells, [&](std::string_view name) { return sameName(name, column); });
    const bool isFirstFullRow = names.empty() && row.extent >= grid.usualExtent();
    const bool isColumnNumber = isDigits(column) && columnNumber("c" + column) <= grid.usualWidth();
    if (cell != row.cells.end() && !isColumnNumber && names.empty() && row.extent > 1)
      return static_cast<std::size_t>(cell - row.cells.begin());
    if (isFirstFullRow) names.assign(row.cells.begin(), row.cells.end());
  }
  const std::size_t number = columnNumber(isDigits(column) ? "c" + column : column);
  const auto isWideEnough = [number](const Grid::Record& row) { return row.cells.size() >= number; };
  if (number > 0 && (rows.empty() || std::ranges::any_of(rows, isWideEnough))) return number - 1;
  failUsage(concat(printable(path), " has no column ", quote(column), suggestion(column, names), "\nIts first row is ",
                   quote(join(names, ", ")), "; lookup(f,'FILE',2,'TEXT') gives TEXT where no row matches"));
}

}  // namespace

std::shared_ptr<const LookupTable> lookupTableOf(const std::vector<std::string>& lines, const std::string& path,
                                                 const std::string& column, bool keepsFirstAnswer) {
  constexpr std::size_t kSampleLines = 1000;
  constexpr std::size_t kMostLinesOfRow = 10;
  const Dialect dialect = dialectOf(lines, path);
  const Sample sample(join(std::span(lines).first(std::min(lines.size(), kSampleLines)), "\n") + "\n");
  const Grid grid(sample, dialect);
  const std::size_t index = columnIndexOf(column, grid, path);

  if (index == 0)
    failUsage(concat(printable(path), ": ", quote(column), " is its first column, which must hold the keys"));

  auto table = std::make_shared<LookupTable>(path);
  table->decimalMark =
      grid.decimalMarkOf(index, 0, dialect.delimiter == ';' ? DecimalMark::kEither : DecimalMark::kUnspecified);
  std::vector<std::string_view> cells;
  Arena decoded;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    decoded.clear();
    std::string row = lines[first];
    // A quoted cell may go on over a few lines. If it never ends, only its first line is lost.
    std::size_t last = first;
    for (; splitCells(row, dialect, cells, decoded); row += "\n" + lines[last]) {
      if (++last == std::min(lines.size(), first + kMostLinesOfRow)) break;
    }
    if (last == std::min(lines.size(), first + kMostLinesOfRow)) continue;
    first = last;
    if (cells.size() <= index || isMissing(trim(cells[0]))) continue;
    for (const std::string_view key : {cells[0], withoutFormulaGuard(cells[0])}) {
      const std::string_view answer = table->add(key, cells[index]);
      if (answer == cells[index] || keepsFirstAnswer) continue;
      failUsage(concat(printable(path), " has two answers for the key ", quote(key), ": ", quote(answer), " and ",
                       quote(cells[index]),
                       "\nlookup() needs one row for each key; `logmill query --by KEY` can make such a table"));
    }
  }
  return table;
}

}  // namespace logmill

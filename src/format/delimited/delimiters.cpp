#include "format/delimited/delimiters.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text/text.h"
#include "format/delimited/csv.h"
#include "format/delimited/grid.h"
#include "format/delimited/header.h"
#include "format/multiline.h"

namespace logmill {
namespace {

std::size_t linesWith(const Sample& sample, std::string_view part) {
  return static_cast<std::size_t>(std::count_if(sample.lines.begin(), sample.lines.end(),
                                                [part](std::string_view line) { return contains(line, part); }));
}

// Returns true if a space precedes the cell. A cell with doubled quotes lies outside the record's text, and gives
// false.
bool followsSpace(std::string_view cell, const Grid::Record& record) {
  return cell.data() > record.text.data() && cell.data() < endOf(record.text) && cell.data()[-1] == ' ';
}

struct CsvFit {
  char delimiter = ',';
  std::size_t lines = 0;
  std::size_t regularLines = 0;
  std::size_t width = 0;
};

// Returns true if the delimiter ever has no space after it, which is rare in prose. A quote right after it is ignored,
// since a quotation in prose may end there.
bool hasUnspacedDelimiter(std::string_view text, char delimiter) {
  for (takeUntil(text, delimiter); !text.empty(); takeUntil(text, delimiter)) {
    consume(text, "\"");
    if (!text.empty() && !isSpace(text.front())) return true;
  }
  return false;
}

// Returns true if the record looks like a line of an application's log. The first comma of such a line is the one in
// 10:00:00,123, or stands between a time and words aligned with spaces, or comes after a time and a sentence.
bool isLogMessage(const Grid::Record& record) {
  const std::string_view first = record.cells.front();
  const std::size_t colon = first.find(':');
  const bool hasClock = colon != kNotFound && colon > 0 && colon + 6 <= first.size() && isDigit(first[colon - 1]) &&
                        first[colon + 3] == ':' && isDigits(first.substr(colon + 4, 2));
  if (!hasClock || record.text.starts_with('"') || record.cells.size() < 2) return false;
  const std::string_view second = record.cells[1];
  if (colon + 6 == first.size()) {
    const bool hasMillis = !followsSpace(second, record) && second.size() > 4 && isDigits(second.substr(0, 3)) &&
                           contains(" ]:", second.substr(3, 1));
    const bool goesOnAsTable = record.cells.size() > 2 && !followsSpace(record.cells[2], record) &&
                               std::count(second.begin(), second.end(), ' ') == 1;
    return (hasMillis && !goesOnAsTable) || (followsSpace(second, record) && contains(trim(second), "  "));
  }
  const std::string_view afterClock = trim(first.substr(colon));
  return std::count(afterClock.begin(), afterClock.end(), ' ') >= 2 && kindOfCell(first) != CellKind::kTime;
}

CsvFit fitOf(const Sample& sample, char delimiter) {
  CsvFit fit{delimiter};
  if (!contains(sample.text, {&delimiter, 1})) return fit;
  const Grid grid(sample, {delimiter, /*quoted=*/true});
  std::size_t lines = 0;
  std::size_t titles = 0;
  std::size_t spacedCells = 0;
  std::size_t unspacedCells = 0;
  std::size_t filledLines = 0;  // Lines of the usual width that have text beyond their first cell.
  for (const Grid::Record& record : grid.records()) {
    lines += record.lines;
    if (record.cells.size() == 1 || isLogMessage(record)) {
      if (fit.lines == 0) titles += record.lines;
      continue;
    }
    fit.lines += record.lines;
    fit.width = std::max(fit.width, record.cells.size());
    if (record.cells.size() == grid.usualWidth()) fit.regularLines += record.lines;
    if (record.cells.size() == grid.usualWidth() && record.extent > 1) filledLines += record.lines;
    for (const std::string_view cell : std::span(record.cells).subspan(1)) {
      if (!cell.empty()) ++(followsSpace(cell, record) ? spacedCells : unspacedCells);
    }
  }
  const bool isUnderTitles = fit.lines + titles == lines && fit.lines >= 2 && titles <= kMostTitles;
  const std::size_t rows = isUnderTitles ? fit.lines : lines;
  // Prose has commas too, before a space or the line's end, but not the same number in nearly every line.
  const bool mayBeProse = delimiter == ',' && (spacedCells > unspacedCells || unspacedCells == 0);
  const bool fits = mayBeProse ? fit.regularLines >= 2 && 10 * fit.regularLines >= 9 * rows &&
                                     (2 * filledLines > rows || !contains(sample.text, " "))
                               : isUnderTitles || (2 * fit.lines >= rows && 3 * fit.regularLines >= fit.lines);
  if (fit.lines > 0) fit.lines += grid.commentLines();
  return fits ? fit : CsvFit{delimiter};
}

bool everyCommaIsDecimal(std::string_view text) {
  for (std::size_t at = text.find(','); at != kNotFound; at = text.find(',', at + 1)) {
    if (at == 0 || at + 1 == text.size() || !isDigit(text[at - 1]) || !isDigit(text[at + 1])) return false;
  }
  return true;
}

// Returns true for a name above a column of numbers, such as Betrag, 1,50 and 1,204.50, whose commas are no delimiters.
bool isOneColumnOfNumbers(const Sample& sample) {
  const auto isNumber = [](std::string_view line) { return kindOfCell(line) == CellKind::kNumber; };
  return sample.lines.size() > 1 && !contains(sample.lines.front(), ",") &&
         std::all_of(sample.lines.begin() + 1, sample.lines.end(), isNumber);
}

// Returns true if the last column is text that sometimes has extra words, as the messages of a log do.
bool endsInSentences(const Grid& grid, std::size_t header) {
  const std::span<const Grid::Record> rows = std::span(grid.records()).subspan(header + 1);
  return grid.kindOfColumn(grid.usualWidth() - 1, header + 1) == CellKind::kText &&
         std::any_of(rows.begin(), rows.end(), [&](const Grid::Record& row) { return row.extent > grid.usualWidth(); });
}

bool isOneQuotedCell(std::string_view line) {
  return line.size() > 1 && line.starts_with('"') && line.ends_with('"') && !contains(line, "\" \"");
}

CsvFit bestCsvFit(const Sample& sample) {
  if (startsWithSeparatorLine(sample)) return {sample.lines.front().back(), sample.lines.size()};
  CsvFit best;
  for (const char delimiter : kCsvDelimiters) {
    if (delimiter == ',' &&
        ((best.delimiter == ';' && everyCommaIsDecimal(sample.text)) || isOneColumnOfNumbers(sample)))
      break;
    const CsvFit fit = fitOf(sample, delimiter);
    const auto score = [](const CsvFit& f) { return std::pair(f.lines + f.regularLines, f.width); };
    // A user agent contains "; ", which in a short sample can look as regular as the real delimiter.
    const bool beatsProse = best.delimiter == ';' && !hasUnspacedDelimiter(sample.text, ';') &&
                            hasUnspacedDelimiter(sample.text, delimiter) && score(fit).first >= score(best).first;
    if (fit.lines > 0 && (score(fit) >= score(best) || beatsProse)) best = fit;
  }
  if (best.lines == 0) {  // Only its quotes show that a single column is CSV.
    best.lines = static_cast<std::size_t>(std::ranges::count_if(sample.lines, isOneQuotedCell));
    if (2 * best.lines <= sample.lines.size()) best.lines = 0;
  }
  return best;
}

std::size_t regularRowsOf(const Grid& grid) {
  return static_cast<std::size_t>(std::ranges::count(grid.records(), grid.usualWidth(), &Grid::Record::extent));
}

bool standInColumns(const Sample& sample, const FormatOptions& options) {
  const Grid grid(sample, {Dialect::kBlanks});
  const std::vector<Grid::Record>& records = grid.records();
  if (options.columns.size() > 1 || (options.header == true && !records.empty() && records.front().extent > 1))
    return true;
  if (grid.usualWidth() == 1) return false;
  const auto [header, firstRow, certainty] = chooseHeader(grid, options);
  if (!header && isFirstLineNamed(sample, options)) return false;
  if (header && grid.isAligned(*header) && records[*header].extent <= grid.usualWidth()) return true;
  if (certainty == Detection::Header::kDetected && endsInSentences(grid, header.value_or(0))) return false;
  const std::size_t regular = regularRowsOf(grid);
  const std::size_t titles = header.value_or(0);
  return 4 * regular >= 3 * (records.size() - (regular > titles ? titles : 0));
}

}  // namespace

std::string_view formatOfDelimiter(char delimiter) {
  if (contains(kCsvDelimiters, {&delimiter, 1})) return "csv";
  if (delimiter == Dialect::kBlanks) return "space";
  return delimiter == '\x01' ? "hive" : "tsv";
}

std::size_t countSpaced(const Sample& sample, const FormatOptions& options) {
  return standInColumns(sample, options) ? sample.lines.size() : 0;
}

std::size_t countOneColumn(const Sample& sample, const FormatOptions& /*options*/) {
  const Grid grid(sample, {Dialect::kBlanks});
  return grid.usualWidth() == 1 && 2 * regularRowsOf(grid) > grid.records().size() ? sample.lines.size() : 0;
}

// Tabs that only indent some lines, as in a stack trace, do not separate columns.
std::size_t countTsv(const Sample& sample, const FormatOptions& /*options*/) {
  const std::size_t tabbed = linesWith(sample, "\t");
  std::size_t withColumns = 0;
  std::size_t without = 0;
  std::size_t comments = 0;
  for (const std::string_view line : sample.lines) {
    const bool isCommentLine = line.starts_with('#') && !contains(line, "\t");
    comments += isCommentLine ? 1 : 0;
    if (isIndented(line) || isCommentLine) continue;
    const bool isTitle = withColumns == 0 && tabbed >= 2;
    if (contains(line, "\t")) {
      ++withColumns;
    } else if (!isTitle) {
      ++without;
    }
  }
  return tabbed == sample.lines.size() || (withColumns > 0 && withColumns >= without) ? tabbed + comments : 0;
}

std::size_t countHive(const Sample& sample, const FormatOptions& /*options*/) { return linesWith(sample, "\x01"); }

std::size_t countCsv(const Sample& sample, const FormatOptions& /*options*/) { return bestCsvFit(sample).lines; }

// TSV normally has no quoting, but an export that quotes every cell is easy to recognise.
Dialect tsvDialectOf(const Sample& sample, const FormatOptions& options) {
  const auto isAllQuoted = [](std::string_view line) {
    const std::vector<std::string_view> cells = split(line, '\t');
    return std::all_of(cells.begin(), cells.end(), isOneQuotedCell);
  };
  // Three quotes start a cell only where a spreadsheet, or logmill, has quoted a value that starts with one.
  const auto hasQuotedQuote = [](std::string_view line) {
    return line.starts_with(R"(""")") || contains(line, "\t\"\"\"");
  };
  const auto quotesWholeCells = [](std::string_view line) {
    return std::ranges::all_of(split(line, '\t'),
                               [](std::string_view cell) { return !cell.starts_with('"') || cell.ends_with('"'); });
  };
  const bool quoted =
      options.format.empty() && !options.delimiter && sample.lines.size() > 1 &&
      (std::ranges::all_of(sample.lines, isAllQuoted) ||
       (std::ranges::any_of(sample.lines, hasQuotedQuote) && std::ranges::all_of(sample.lines, quotesWholeCells)));
  return {options.delimiter.value_or('\t'), quoted};
}

Dialect csvDialectOf(const Sample& sample, const FormatOptions& options) {
  const char delimiter = options.delimiter ? *options.delimiter : bestCsvFit(sample).delimiter;
  return {delimiter, delimiter != Dialect::kBlanks};
}

bool startsWithSeparatorLine(const Sample& sample) {
  return !sample.lines.empty() && sample.lines.front().size() == 5 && sample.lines.front().starts_with("sep=");
}

}  // namespace logmill

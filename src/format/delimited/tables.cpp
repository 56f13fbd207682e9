// The table formats (tsv, csv, hive and space), and plain text, which has no columns. Most of this file detects which
// delimiter, if any, separates the columns of a sample.
#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/batch.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/delimited/csv.h"
#include "format/delimited/grid.h"
#include "format/delimited/header.h"
#include "format/delimited/totals.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/structured/common_fields.h"
#include "format/vocabulary.h"
#include "functions/catalog.h"
#include "simd/kernels.h"
#include "value/number.h"

namespace logmill {
namespace {

std::size_t linesWith(const Sample& sample, std::string_view part) {
  return std::ranges::count_if(sample.lines, [part](std::string_view line) { return contains(line, part); });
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
    const bool goesOnAsTable =
        record.cells.size() > 2 && !followsSpace(record.cells[2], record) && std::ranges::count(second, ' ') == 1;
    return (hasMillis && !goesOnAsTable) || (followsSpace(second, record) && contains(trim(second), "  "));
  }
  const std::string_view afterClock = trim(first.substr(colon));
  return std::ranges::count(afterClock, ' ') >= 2 && kindOfCell(first) != CellKind::kTime;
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
         std::ranges::any_of(rows, [&](const Grid::Record& row) { return row.extent > grid.usualWidth(); });
}

bool isOneQuotedCell(std::string_view line) {
  return line.size() > 1 && line.starts_with('"') && line.ends_with('"') && !contains(line, "\" \"");
}

// Returns true if the sample starts with a line such as "sep=;", by which Excel names the delimiter.
bool startsWithSeparatorLine(const Sample& sample) {
  return !sample.lines.empty() && sample.lines.front().size() == 5 && sample.lines.front().starts_with("sep=");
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

// Each `count` function returns how many lines of the sample are rows of its kind of table. The first two look for
// words that stand in columns, or for one word to a line, and count either all lines or none.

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
    return std::ranges::all_of(split(line, '\t'), isOneQuotedCell);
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

void detectDecimalMarks(const Grid& grid, std::size_t firstData, FileFormat& fileFormat) {
  // Where the comma is the decimal mark, spreadsheets separate cells with ; and a point may separate thousands.
  if (fileFormat.dialect.delimiter == ';') fileFormat.decimalMark = DecimalMark::kEither;
  std::vector<DecimalMark>& marks = fileFormat.columnMarks;
  while (marks.size() < fileFormat.width)
    marks.push_back(grid.decimalMarkOf(marks.size(), firstData, fileFormat.decimalMark));
  if (std::ranges::find(marks, DecimalMark::kComma) != marks.end()) {
    std::ranges::replace(marks, DecimalMark::kUnspecified, DecimalMark::kEither);
  }
}

// Returns true if the last two cells could be one number, such as 4,50 or 1,200, that was split at its comma.
bool endsInSplitNumber(const Grid::Record& row) {
  const std::string_view whole = row.cells[row.cells.size() - 2];
  const std::string_view rest = row.cells.back();
  return isDigits(whole) && isDigits(rest) && (rest.size() == 2 || (rest.size() == 3 && whole.size() <= 3));
}

// Returns how many cells a row may fill: as many as the header has, unless all rows have the same greater number.
std::size_t mostColumnsUnder(const Grid& grid, std::size_t header) {
  const std::size_t named = grid.records()[header].cells.size();
  const std::span<const Grid::Record> rows = std::span(grid.records()).subspan(header + 1);
  const auto isUsual = [&](const Grid::Record& row) { return row.cells.size() == grid.usualWidth(); };
  if (rows.empty() || grid.usualWidth() <= named || grid.dialect().delimiter == Dialect::kBlanks ||
      !std::ranges::all_of(rows, isUsual))
    return named;
  const bool mayBeSplit = grid.dialect().delimiter == ',' && std::ranges::all_of(rows, endsInSplitNumber);
  return mayBeSplit ? named : grid.usualWidth();
}

void detectTable(const Sample& sample, Dialect dialect, const FormatOptions& options, Detection& detection) {
  const Grid grid(sample, dialect);
  const auto [header, firstRow, certainty] = chooseHeader(grid, options);
  const auto cellsOf = [&grid](std::size_t row) {
    std::vector<std::string> cells;
    for (const std::string_view cell : grid.records()[row].cells) cells.emplace_back(trim(cell));
    return cells;
  };

  FileFormat& fileFormat = detection.fileFormat;
  fileFormat.dialect = dialect;
  detection.header = certainty;
  if (header) {
    const Grid::Record& record = grid.records()[*header];
    fileFormat.header = record.text;
    fileFormat.names = cellsOf(*header);
    if (options.columns.empty() && dialect.delimiter != Dialect::kWholeLine)
      fileFormat.mostColumns = mostColumnsUnder(grid, *header);
    if (record.cells.size() > 1) fileFormat.totals = totalsOf(grid, *header + 1);
    if (grid.isAligned(*header)) {
      fileFormat.dialect.alignedWidth = fileFormat.mostColumns;
      fileFormat.dialect.hasWideGaps = joinedAtNarrowGaps(record.cells).size() == record.cells.size();
    }
    detection.preambleBytes = record.end;
    const Sample above(between(sample.text.data(), record.text.data()));
    for (const std::string_view line : above.lines) {
      if (!isBlankRow(line, dialect.delimiter) && !isRuler(line, dialect) && !line.starts_with('#'))
        detection.titles.emplace_back(line);
    }
  }
  if (const std::optional<std::size_t> data = header ? *header + 1 : firstRow; data && *data < grid.records().size()) {
    detection.firstRow = cellsOf(*data);
  }
  const bool mayBeBareHeader = certainty == Detection::Header::kCannotTell && firstRow == grid.records().size() - 1;
  detection.isPremature = header ? *header + 1 == grid.records().size() : mayBeBareHeader;
  if (!options.columns.empty()) fileFormat.names = options.columns;
  fileFormat.width = fileFormat.names.empty() ? grid.usualWidth() : fileFormat.names.size();
  detectDecimalMarks(grid, header ? *header + 1 : 0, fileFormat);
}

void detectTsv(const Sample& sample, const FormatOptions& options, Detection& detection) {
  detectTable(sample, tsvDialectOf(sample, options), options, detection);
}

void detectCsv(const Sample& sample, const FormatOptions& options, Detection& detection) {
  const char delimiter = options.delimiter ? *options.delimiter : bestCsvFit(sample).delimiter;
  std::string_view table = sample.text;
  if (startsWithSeparatorLine(sample)) {
    table = between(sample.lines.front().data(), endOf(table));
    detection.titles.emplace_back(bareLine(takeUntil(table, '\n')));
  }
  detectTable(Sample(table), {delimiter, /*quoted=*/delimiter != Dialect::kBlanks}, options, detection);
  detection.preambleBytes += sample.text.size() - table.size();
  detection.evidence += concat("; columns end at ", quote({&delimiter, 1}));
}

template <char kDelimiter>
void detectUnquoted(const Sample& sample, const FormatOptions& options, Detection& detection) {
  detectTable(sample, {options.delimiter.value_or(kDelimiter)}, options, detection);
}

// Lines of text are a table of one column if an option or the query says so.
Probe probeText(const Sample& sample, const FormatOptions& options) {
  if (options.header != true && options.columns.empty() && !isFirstLineNamed(sample, options)) return {};
  return {.complete = [&](Detection& detection) { detectTable(sample, {Dialect::kWholeLine}, options, detection); }};
}

// Builds a format's probe from a function that counts its lines and one that completes its FileFormat.
template <std::size_t (*kCount)(const Sample&, const FormatOptions&), std::size_t kEvidence,
          void (*kDetect)(const Sample&, const FormatOptions&, Detection&)>
Probe probeTable(const Sample& sample, const FormatOptions& options) {
  const std::size_t lines = kCount(sample, options);
  const Probe probe{lines, lines * kEvidence, [&](Detection& detection) { kDetect(sample, options, detection); }};
  return probe.ifCommonIn(sample);
}

Schema tableSchema(const FileFormat& fileFormat) {
  Fields fields;
  fields.reserve(fileFormat.names.size() + 2);
  for (const std::string& name : fileFormat.names) fields.push_back(numberedField(name, fields.size()));
  Schema named = withLevelOfTable(withVocabularyIfNginx({fileFormat, std::move(fields), {}}));
  if (named.timeField() || !fileFormat.timeSlot) return named;

  Field time{"time", *fileFormat.timeSlot};
  if (fileFormat.hasClockColumn)
    time = derive("time", Function::kJoinDateAndClock, {time, numberedField("clock", fileFormat.timeSlot->number + 1)});
  time.isTime = true;
  named.set(std::move(time));
  return named;
}

std::unique_ptr<Framer> tableFramer(const FileFormat& fileFormat) {
  if (namesInFieldsLine(fileFormat.header)) return kW3cFormat.framer(fileFormat);
  return fileFormat.dialect.quoted && fileFormat.envelopes.empty()
             ? makeCsvFramer(fileFormat.dialect.delimiter, fileFormat.width)
             : nullptr;
}

class TextParser final : public Parser {
 public:
  void parse(Batch& /*batch*/) override {}
};

std::unique_ptr<Parser> textParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return fileFormat.isTable() ? makeColumnParser(fileFormat, request) : std::make_unique<TextParser>();
}

Format tableFormat(Probe (*probe)(const Sample&, const FormatOptions&)) {
  return {.probe = probe,
          .schema = tableSchema,
          .parser = makeColumnParser,
          .framer = tableFramer,
          .envelopes = Format::Envelopes::kContainers};
}

}  // namespace

const Format kTsvFormat = tableFormat(probeTable<countTsv, Evidence::kRow, detectTsv>);
const Format kCsvFormat = tableFormat(probeTable<countCsv, Evidence::kRow, detectCsv>);
const Format kHiveFormat = tableFormat(probeTable<countHive, Evidence::kSure, detectUnquoted<'\x01'>>);
const Format kSpaceFormat = tableFormat(probeTable<countSpaced, Evidence::kAligned, detectUnquoted<Dialect::kBlanks>>);
const Format kOneColumnFormat = tableFormat(probeTable<countOneColumn, Evidence::kAligned, detectTsv>);
const Format kTextFormat{
    .probe = probeText, .schema = tableSchema, .parser = textParser, .envelopes = Format::Envelopes::kNone};

}  // namespace logmill

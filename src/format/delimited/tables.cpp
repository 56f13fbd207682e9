// The table formats (tsv, csv, hive and space), and plain text, which has no columns.
#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/delimited/csv.h"
#include "format/delimited/delimiters.h"
#include "format/delimited/grid.h"
#include "format/delimited/header.h"
#include "format/delimited/totals.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/structured/common_fields.h"
#include "format/vocabulary.h"
#include "format/web/w3c_directives.h"
#include "functions/catalog.h"
#include "simd/kernels.h"
#include "value/number.h"

namespace logmill {
namespace {

void detectDecimalMarks(const Grid& grid, std::size_t firstData, FileFormat& fileFormat) {
  // Where the comma is the decimal mark, spreadsheets separate cells with ; and a point may separate thousands.
  if (fileFormat.dialect.delimiter == ';') fileFormat.decimalMark = DecimalMark::kEither;
  std::vector<DecimalMark>& marks = fileFormat.columnMarks;
  while (marks.size() < fileFormat.width)
    marks.push_back(grid.decimalMarkOf(marks.size(), firstData, fileFormat.decimalMark));
  if (std::find(marks.begin(), marks.end(), DecimalMark::kComma) != marks.end()) {
    std::replace(marks.begin(), marks.end(), DecimalMark::kUnspecified, DecimalMark::kEither);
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
  const Dialect dialect = csvDialectOf(sample, options);
  std::string_view table = sample.text;
  if (startsWithSeparatorLine(sample)) {
    table = between(sample.lines.front().data(), endOf(table));
    detection.titles.emplace_back(bareLine(takeUntil(table, '\n')));
  }
  detectTable(Sample(table), dialect, options, detection);
  detection.preambleBytes += sample.text.size() - table.size();
  detection.evidence += concat("; columns end at ", quote({&dialect.delimiter, 1}));
}

template <char kDelimiter>
void detectUnquoted(const Sample& sample, const FormatOptions& options, Detection& detection) {
  detectTable(sample, {options.delimiter.value_or(kDelimiter)}, options, detection);
}

// Lines of text are one column if an option or the query says so.
void detectText(const Sample& sample, const FormatOptions& options, Detection& detection) {
  if (options.header == true || !options.columns.empty() || isFirstLineNamed(sample, options)) {
    detectTable(sample, {Dialect::kWholeLine}, options, detection);
  }
}

// Builds a format's probe from a function that counts its lines and one that completes its FileFormat.
template <std::size_t (*kCount)(const Sample&, const FormatOptions&), std::size_t kEvidence,
          void (*kDetect)(const Sample&, const FormatOptions&, Detection&)>
Probe probeTable(const Sample& sample, const FormatOptions& options) {
  const std::size_t lines = kCount(sample, options);
  return Probe{lines, lines * kEvidence, [&](Detection& detection) { kDetect(sample, options, detection); }}.ifCommonIn(
      sample);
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
  if (namesInFieldsLine(fileFormat.header)) return makeW3cFramer(fileFormat);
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
    .probe =
        [](const Sample& sample, const FormatOptions& options) {
          return Probe{.complete = [&](Detection& detection) { detectText(sample, options, detection); }};
        },
    .schema = tableSchema,
    .parser = textParser,
    .envelopes = Format::Envelopes::kNone};

}  // namespace logmill

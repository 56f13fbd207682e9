#include "format/table.h"

#include "base/text.h"
#include "format/csv.h"
#include "format/derived.h"
#include "format/grid.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

constexpr std::string_view kCsvDelimiters = ";|,";

// Decides which record, if any, is the header, and builds the layout.
class TableReading {
 public:
  TableReading(std::string_view format, Dialect dialect, const Sample& sample, const FormatOptions& options)
      : format_(format), dialect_(dialect), grid_(sample, dialect), options_(options) {}

  [[nodiscard]] Reading read() const {
    std::optional<std::size_t> header = options_.header != false ? namedHeader() : std::nullopt;
    bool isGuess = false;
    if (!header && options_.header == true) header = grid_.firstFullRecord();
    if (!header && !options_.header && (format_ == "csv" || options_.needsTime)) {
      header = grid_.textAboveNumbers();
      isGuess = header.has_value();
    }
    const std::shared_ptr<ColumnLayout> layout = layoutWith(header);
    if (options_.needsTime) addTimeColumn(*layout, header ? *header + 1 : 0);
    Reading reading{.layout = layout, .headerIsGuess = isGuess};
    if (dialect_.quoted) reading.framer = makeCsvFramer(dialect_.delimiter);
    if (format_ == "csv") reading.evidence = concat("; columns end at ", quote({&dialect_.delimiter, 1}));
    if (header) reading.preambleBytes = grid_.records()[*header].end;
    if (const std::optional<std::size_t> first = grid_.firstFullRecord(); first && !header) {
      for (const std::string_view cell : grid_.records()[*first].cells) layout->nameHints.emplace_back(trim(cell));
    }
    return reading;
  }

 private:
  [[nodiscard]] std::shared_ptr<ColumnLayout> layoutWith(std::optional<std::size_t> header) const {
    auto layout = std::make_shared<ColumnLayout>(std::string(format_), dialect_, grid_.usualWidth());
    layout->decimalMark = grid_.decimalMark();
    layout->isUnstructured = (format_ == "space" || format_ == "text") && !header && options_.columns.empty();
    const std::string_view headerText = header ? grid_.records()[*header].text : "";
    if (!options_.columns.empty()) {
      layout->nameColumns(std::vector<std::string_view>(options_.columns.begin(), options_.columns.end()), headerText);
    } else if (header) {
      layout->nameColumns(grid_.records()[*header].cells, headerText);
    }
    addVocabularyIfNginx(*layout);
    return layout;
  }

  // The first record that holds the names which the query uses, or those which --columns gives.
  [[nodiscard]] std::optional<std::size_t> namedHeader() const {
    const auto firstRecord = [this](auto holds) -> std::optional<std::size_t> {
      for (std::size_t i = 0; i < grid_.records().size(); ++i) {
        // A title of one word may be a column's name by chance.
        if ((grid_.records()[i].filled > 1 || i >= grid_.firstFullRecord()) && holds(i)) return i;
      }
      return std::nullopt;
    };
    if (!options_.columns.empty()) {
      return firstRecord([this](std::size_t i) {
        const std::vector<std::string_view>& cells = grid_.records()[i].cells;
        return std::equal(cells.begin(), cells.end(), options_.columns.begin(), options_.columns.end(), sameName);
      });
    }
    const auto holdsAll = [this](const std::vector<std::string>& names) {
      return [this, &names](std::size_t i) {
        const std::shared_ptr<ColumnLayout> layout = layoutWith(i);
        return std::all_of(names.begin(), names.end(), [&](const std::string& name) { return layout->find(name); });
      };
    };
    if (!options_.names.empty()) {
      return firstRecord([&](std::size_t i) { return !grid_.isDataBelowRow(i) && holdsAll(options_.names)(i); });
    }
    // Nothing obliges a wished-for name to be there, so it counts only where a header would stand.
    const std::optional<std::size_t> first = grid_.firstFullRecord();
    if (!first || grid_.usualWidth() == 1) return std::nullopt;
    const bool wished = !options_.wishes.empty() && holdsAll(options_.wishes)(*first);
    return wished || (options_.needsTime && layoutWith(first)->timeField()) ? first : std::nullopt;
  }

  void addTimeColumn(Layout& layout, std::size_t firstRecord) const {
    if (layout.timeField() || dialect_.delimiter == Dialect::kBlanks) return;
    if (const std::optional<std::size_t> column = grid_.onlyTimeColumn(firstRecord)) {
      Field time{.name = "time", .native = concat(*column + 1)};
      if (grid_.holdsClocks(*column + 1, firstRecord)) {
        time = derive("time", joinDateAndClock(), {time, {.name = "clock", .native = concat(*column + 2)}});
        layout.details += " clock";
      }
      time.isTime = true;
      layout.fields.push_back(std::move(time));
      layout.details += concat(" time ", *column);
    }
  }

  std::string_view format_;
  Dialect dialect_;
  Grid grid_;
  const FormatOptions& options_;
};

std::size_t linesWith(const Sample& sample, std::string_view part) {
  return static_cast<std::size_t>(std::count_if(sample.lines.begin(), sample.lines.end(),
                                                [part](std::string_view line) { return contains(line, part); }));
}

std::size_t countTsv(const Sample& sample) {
  // Tabs that only indent some lines, as in a stack trace, part no columns.
  const std::size_t tabbed = linesWith(sample, "\t");
  const bool onlyIndents = std::none_of(sample.lines.begin(), sample.lines.end(), [](std::string_view line) {
    return line.find('\t', line.find_first_not_of('\t')) != kNotFound;
  });
  return onlyIndents && tabbed < sample.lines.size() ? 0 : tabbed;
}

struct CsvFit {
  char delimiter = ',';
  std::size_t lines = 0;
  std::size_t regularLines = 0;
  std::size_t width = 0;
};

// Whether the delimiter ever stands with no space or quote after it, as it does not in prose.
bool hasTight(std::string_view text, char delimiter) {
  const auto isTight = [delimiter](char c, char next) { return c == delimiter && !isSpace(next) && next != '"'; };
  return std::adjacent_find(text.begin(), text.end(), isTight) != text.end();
}

CsvFit fitOf(const Sample& sample, char delimiter) {
  CsvFit fit{delimiter};
  if (!contains(sample.text, {&delimiter, 1})) return fit;
  const Grid grid(sample, {delimiter, true});
  std::size_t lines = 0;
  std::size_t titles = 0;
  for (const Grid::Record& record : grid.records()) {
    if (record.cells.size() > 1) fit.lines += record.lines;
    if (fit.lines == 0) titles += record.lines;
    lines += record.lines;
    if (record.cells.size() > 1) fit.width = std::max(fit.width, record.cells.size());
    if (record.cells.size() > 1 && record.cells.size() == grid.usualWidth()) fit.regularLines += record.lines;
  }
  // Prose has commas too, but not in most lines, and not the same number in each.
  const bool underTitles = fit.lines + titles == lines && fit.lines >= 2;
  const bool isProse = delimiter == ',' && contains(sample.text, ". ") && !hasTight(sample.text, delimiter) &&
                       4 * fit.regularLines < 3 * lines;
  if (!underTitles && (isProse || 2 * fit.lines < lines || 3 * fit.regularLines < fit.lines))
    fit.lines = fit.regularLines = 0;
  return fit;
}

bool everyCommaIsDecimal(std::string_view text) {
  for (std::size_t at = text.find(','); at != kNotFound; at = text.find(',', at + 1)) {
    if (at == 0 || at + 1 == text.size() || !isDigit(text[at - 1]) || !isDigit(text[at + 1])) return false;
  }
  return true;
}

bool isOneQuotedCell(std::string_view line) {
  return line.size() > 1 && line.starts_with('"') && line.ends_with('"') && !contains(line, "\" \"");
}

CsvFit bestCsvFit(const Sample& sample) {
  // Excel's own way to name the delimiter.
  const std::string_view first = sample.lines.empty() ? "" : sample.lines.front();
  if (first.size() == 5 && first.starts_with("sep=")) return {first.back(), sample.lines.size()};
  CsvFit best;
  for (const char delimiter : kCsvDelimiters) {
    if (delimiter == ',' && best.delimiter == ';' && everyCommaIsDecimal(sample.text)) break;
    const CsvFit fit = fitOf(sample, delimiter);
    const auto merit = [](const CsvFit& f) { return std::pair(f.lines + f.regularLines, f.width); };
    // A user agent has "; " in it, which in a few lines can look as regular as the real delimiter.
    const bool beatsProse = best.delimiter == ';' && !hasTight(sample.text, ';') && hasTight(sample.text, delimiter) &&
                            merit(fit).first >= merit(best).first;
    if (fit.lines > 0 && (merit(fit) >= merit(best) || beatsProse)) best = fit;
  }
  if (best.lines == 0) {  // a single column shows itself only by its quotes
    best.lines = countLines<isOneQuotedCell>(sample);
    if (2 * best.lines <= sample.lines.size()) best.lines = 0;
  }
  return best;
}

std::size_t countRegularlySpaced(const Sample& sample) {
  const Grid grid(sample, {Dialect::kBlanks});
  return static_cast<std::size_t>(std::count_if(grid.records().begin(), grid.records().end(), [&](const auto& record) {
    return record.cells.size() > 1 && record.cells.size() == grid.usualWidth();
  }));
}

// As people type it: a, b, c.
bool isAlwaysSpaced(const Sample& sample, char delimiter) {
  const std::string spaced = {delimiter, ' '};
  if (delimiter == Dialect::kBlanks || linesWith(sample, spaced) < 2) return false;
  const Grid grid(sample, {delimiter, true});
  return std::all_of(grid.records().begin(), grid.records().end(), [&](const Grid::Record& record) {
    // A cell that was quoted does not lie in the record just after a delimiter.
    const auto isTight = [&](std::string_view cell) {
      return !cell.empty() && cell[0] != ' ' && cell.data() > record.text.data() && cell.data() < endOf(record.text) &&
             cell.data()[-1] == delimiter;
    };
    return std::none_of(record.cells.begin(), record.cells.end(), isTight);
  });
}

// TSV has no quoting, but an export that quotes every cell is plain to see.
Reading openTsv(const Sample& sample, const FormatOptions& options) {
  const auto isAllQuoted = [](std::string_view line) {
    const std::vector<std::string_view> cells = split(line, '\t');
    return std::all_of(cells.begin(), cells.end(), isOneQuotedCell);
  };
  const bool quoted = options.format.empty() && !options.delimiter && sample.lines.size() > 1 &&
                      std::all_of(sample.lines.begin(), sample.lines.end(), isAllQuoted);
  return TableReading("tsv", {options.delimiter.value_or('\t'), quoted}, sample, options).read();
}

Reading openCsv(const Sample& sample, const FormatOptions& options) {
  const char delimiter = options.delimiter ? *options.delimiter : bestCsvFit(sample).delimiter;
  Reading reading = TableReading("csv", {delimiter, delimiter != Dialect::kBlanks, isAlwaysSpaced(sample, delimiter)},
                                 sample, options)
                        .read();
  if (reading.preambleBytes == 0 && sample.text.starts_with("sep=")) reading.preambleBytes = sample.text.find('\n') + 1;
  return reading;
}

template <const std::string_view& kName, char kDelimiter>
Reading openUnquoted(const Sample& sample, const FormatOptions& options) {
  const char delimiter = kDelimiter == Dialect::kWholeLine ? kDelimiter : options.delimiter.value_or(kDelimiter);
  return TableReading(kName, {delimiter}, sample, options).read();
}

constexpr std::string_view kHive = "hive";
constexpr std::string_view kSpace = "space";
constexpr std::string_view kText = "text";

}  // namespace

std::string_view formatOfDelimiter(char delimiter) {
  if (contains(kCsvDelimiters, {&delimiter, 1})) return "csv";
  if (delimiter == Dialect::kBlanks) return kSpace;
  return delimiter == '\x01' ? kHive : "tsv";
}

bool hasSeveralWords(const Sample& sample) { return Grid(sample, {Dialect::kBlanks}).usualWidth() > 1; }

const Format kTsvFormat{countTsv, openTsv};
const Format kHiveFormat{[](const Sample& sample) { return linesWith(sample, "\x01"); }, openUnquoted<kHive, '\x01'>};
const Format kCsvFormat{[](const Sample& sample) { return bestCsvFit(sample).lines; }, openCsv};
const Format kSpaceFormat{countRegularlySpaced, openUnquoted<kSpace, Dialect::kBlanks>};
const Format kTextFormat{[](const Sample& sample) { return sample.lines.size(); },
                         openUnquoted<kText, Dialect::kWholeLine>};

}  // namespace logmill

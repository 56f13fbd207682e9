// The W3C extended format of IIS and CloudFront. A #Fields line names the columns, and may come again with others.
#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/delimited/csv.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/vocabulary.h"
#include "functions/catalog.h"
#include "simd/kernels.h"
#include "simd/text_search.h"
#include "value/calendar.h"

namespace logmill {
namespace {

constexpr std::string_view kW3cFields = "#Fields:";
constexpr std::string_view kW3cDate = "#Date:";
constexpr std::string_view kUsualCloudfrontFields =
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) "
    "cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken";

// Follows the directives, which are the lines that start with #. It ends a frame before each of them, and gives each
// frame its own file format. Zeek and Exchange name the columns of their tables in the same way, so tables use it too.
class W3cFramer final : public Framer {
 public:
  explicit W3cFramer(const FileFormat& first)
      : first_(first),
        unwrapper_(first.envelopes),
        fields_(first.format == "cloudfront" ? kUsualCloudfrontFields : "") {}

  [[nodiscard]] bool passesOverLines() const override { return true; }

  [[nodiscard]] std::size_t plainSize(std::string_view lines) const override {
    const std::size_t hash = lines.find('#');
    return hash == kNotFound ? lines.size() : lines.rfind('\n', hash) + 1;
  }

  // Takes the directives at the start of `lines`, and the rows up to the next directive.
  Frame frame(std::string_view lines, std::size_t knownPlain, Ending /*ending*/) override {
    std::string_view rest = lines;
    while (isDirective(rest)) applyDirective(contentOf(takeUntil(rest, '\n')));
    std::size_t end = lines.size();
    for (std::size_t at = lines.find('#', std::max(knownPlain, lines.size() - rest.size())); at != kNotFound;
         at = lines.find('#', at)) {
      const std::size_t start = lines.rfind('\n', at) + 1;
      if (isDirective(lines.substr(start))) {
        end = start;
        break;
      }
      at = lines.find('\n', at);
    }
    if (!current_) current_ = std::make_shared<FileFormat>(currentFormat());
    return {.size = end, .fileFormat = current_};
  }

  [[nodiscard]] std::string state() const override {
    std::string bytes;
    appendString(bytes, fields_);
    appendString(bytes, day_);
    return bytes;
  }

  void restore(ByteReader state) override {
    fields_ = state.string();
    day_ = state.string();
    current_ = nullptr;
  }

  [[nodiscard]] bool knowsFields() const { return sawFields_; }

 private:
  std::string_view contentOf(std::string_view line) {
    scratch_.clear();
    const Wrapped* const wrapped = unwrapper_.unwrap(scratch_.copy(bareLine(line)), scratch_);
    return wrapped != nullptr ? wrapped->content() : "";
  }

  bool isDirective(std::string_view lines) { return contentOf(takeUntil(lines, '\n')).starts_with('#'); }

  [[nodiscard]] FileFormat currentFormat() const {
    if (first_.dialect.delimiter != Dialect::kBlanks) return currentTable();
    FileFormat fileFormat = first_;
    std::vector<std::string_view> names;
    Arena unused;
    if (!fields_.empty()) splitCells(fields_, {Dialect::kBlanks}, names, unused);
    fileFormat.names.assign(names.begin(), names.end());
    fileFormat.header = fields_.empty() ? "" : concat(kW3cFields, " ", fields_);
    fileFormat.width = std::max<std::size_t>(names.size(), 1);
    fileFormat.mostColumns = fields_ == kUsualCloudfrontFields || names.size() == 1 ? 0 : names.size();
    const bool hasDates = std::ranges::any_of(names, [](std::string_view name) { return sameName(name, "date"); });
    fileFormat.day = hasDates ? "" : day_;
    return fileFormat;
  }

  // Returns the file format of a delimited table. If the names changed, what detection learned of each column is
  // dropped.
  [[nodiscard]] FileFormat currentTable() const {
    FileFormat fileFormat = first_;
    std::vector<std::string_view> names;
    Arena scratch;
    if (fields_.empty() || splitCells(fields_, first_.dialect, names, scratch) ||
        std::ranges::equal(names, first_.names))
      return fileFormat;
    fileFormat.names.assign(names.begin(), names.end());
    fileFormat.width = fileFormat.mostColumns = names.size();
    fileFormat.columnMarks.clear();
    fileFormat.hasClockColumn = false;
    fileFormat.timeSlot.reset();
    if (first_.timeSlot && first_.timeSlot->number < first_.names.size()) {
      const auto time = std::ranges::find(names, first_.names[first_.timeSlot->number]);
      if (time != names.end() && !first_.hasClockColumn)
        fileFormat.timeSlot = Slot{Slot::Kind::kNumbered, static_cast<std::size_t>(time - names.begin())};
    }
    return fileFormat;
  }

  void applyDirective(std::string_view line) {
    if (const std::optional<std::string_view> names = namesInFieldsLine(line)) {
      fields_ = *names;
      sawFields_ = true;
    } else if (consume(line, kW3cDate)) {
      line = trim(line);
      day_ = takeUntil(line, ' ');
    } else {
      return;
    }
    current_ = nullptr;
  }

  FileFormat first_;
  Unwrapper unwrapper_;
  Arena scratch_;
  bool sawFields_ = false;
  std::string fields_;
  std::string day_;
  std::shared_ptr<const FileFormat> current_;
};

std::unique_ptr<Framer> makeW3cFramer(const FileFormat& first) { return std::make_unique<W3cFramer>(first); }

// Returns `first` with the directives in `lines` applied, up to the first rows that have a #Fields line above them.
FileFormat firstW3cFormat(const FileFormat& first, std::string_view lines) {
  W3cFramer framer(first);
  Framer::Frame frame;
  std::string_view rest = lines;
  do {
    frame = framer.frame(rest, 0, Framer::Ending::kFinal);
    rest.remove_prefix(frame.size);
  } while (!rest.empty() && !framer.knowsFields());
  return *frame.fileFormat;
}

// Splits a row at tabs if it has any, and otherwise at blanks. A quoted value is not split.
void splitRow(std::string_view line, std::vector<std::string_view>& cells) {
  const char delimiter = contains(line, "\t") ? '\t' : ' ';
  cells.clear();
  for (std::string_view rest = line; !rest.empty() && cells.size() <= kMaxColumns;) {
    if (delimiter == ' ' && consume(rest, " ")) continue;
    const std::string_view inside = rest.substr(1);
    const std::size_t close = rest.starts_with('"') ? closingQuote(inside) : kNotFound;
    if (close != kNotFound && (close + 1 == inside.size() || inside[close + 1] == delimiter)) {
      cells.push_back(inside.substr(0, close));
      rest = inside.substr(std::min(close + 2, inside.size()));
    } else {
      cells.push_back(takeUntil(rest, delimiter));
    }
  }
  if (line.ends_with('\t')) cells.push_back(kEmpty);
}

// Joins the cells between single quotes. This is done only for a row with too many cells, because some servers quote
// values this way, while in other logs single quotes are ordinary text.
void joinSingleQuoted(std::vector<std::string_view>& cells) {
  std::vector<std::string_view> joined;
  bool isOpen = false;
  for (const std::string_view cell : cells) {
    std::string_view& last = isOpen ? joined.back() : joined.emplace_back(cell);
    last = between(last.data(), endOf(cell));
    isOpen = last.starts_with('\'') && (last.size() == 1 || !last.ends_with('\''));
  }
  if (!isOpen) cells = std::move(joined);
}

// Returns true if the row can be split at every delimiter. The caller must still check for two blanks in a row.
bool isPlainRow(std::string_view line, char delimiter) {
  return contains(line, "\t") == (delimiter == '\t') && !contains(line, "\"") && !line.empty() &&
         line.size() < kMaxColumns && line.front() != '#' && line.front() != ' ' && line.back() != ' ';
}

class W3cParser final : public Parser {
 public:
  W3cParser(const FileFormat& fileFormat, const ParseRequest& request)
      : request_(columnRequestOf(request)), knowsFields_(!fileFormat.names.empty()) {
    request_.mostColumns = static_cast<std::uint32_t>(fileFormat.mostColumns);
  }

  void parse(Batch& batch) override {
    const Selection all = batch.rows;
    Selection slowRows = all;
    for (const char delimiter : knowsFields_ ? std::string_view("\t ") : "") {
      batch.rows.select(slowRows, [&](Row row) { return isPlainRow(batch.lines[row], delimiter); });
      if (Selection wideGaps = batch.rows; delimiter == ' ') {
        wideGapSearch_.narrow(batch.lines, wideGaps);
        batch.rows.remove(wideGaps);
      }
      request_.delimiter = delimiter;
      kernels().splitColumns(request_, batch);
      batch.rows.narrow([&](Row row) { return std::exchange(batch.verdicts[row], Verdict::kUsed) == Verdict::kUsed; });
      slowRows.remove(batch.rows);
    }
    batch.rows = all;
    for (const Row row : slowRows) {
      splitRow(batch.lines[row], cells_);
      if (batch.lines[row].starts_with('#')) {
        batch.verdicts[row] = Verdict::kSkipped;
      } else if (!knowsFields_ || cells_.size() > kMaxColumns) {
        batch.verdicts[row] = Verdict::kMalformed;
      } else {
        if (request_.mostColumns > 0 && cells_.size() > request_.mostColumns && !contains(batch.lines[row], "\t"))
          joinSingleQuoted(cells_);
        pickCells(request_, cells_, batch, row);
      }
    }
  }

  Mismatch explain(std::string_view /*line*/) override {
    return {0, knowsFields_ ? "at most 65,536 columns" : "a #Fields line above this one"};
  }

 private:
  ColumnRequest request_;
  bool knowsFields_;
  LiteralSearch wideGapSearch_{{"  "}};
  std::vector<std::string_view> cells_;
};

Schema w3cSchema(const FileFormat& fileFormat) {
  Fields fields;
  for (const std::string& name : fileFormat.names) fields.push_back(numberedField(name, fields.size()));

  const bool timesAreUtc = fieldNamed(fields, "time") != nullptr || fieldNamed(fields, "time-local") == nullptr;
  const Field* date = fieldNamed(fields, timesAreUtc ? "date" : "date-local");
  const Field* clock = fieldNamed(fields, timesAreUtc ? "time" : "time-local");
  if (date != nullptr) {
    fields.insert(fields.begin(), clock != nullptr ? derive("time", Function::kJoinDateAndClock, {*date, *clock})
                                                   : derive("time", Function::kFirstPresent, {*date}));
  } else if (clock != nullptr && !fileFormat.day.empty()) {
    fields.insert(fields.begin(), derive("time", Function::kOnDay, {*clock}, {.texts = {fileFormat.day}}));
  }

  return withWebVocabulary({fileFormat, std::move(fields), {.isOpen = true, .timesAreUtc = timesAreUtc}},
                           {{{"ip", "c-ip"},
                             {"user", "cs-username"},
                             {"method", "cs-method"},
                             {"url", "cs-uri"},
                             {"stem", "cs-uri-stem"},
                             {"args", "cs-uri-query"},
                             {"protocol", "cs-protocol-version"},
                             {"protocol", "cs-version"},
                             {"status", "sc-status"},
                             {"bytes", "sc-bytes"},
                             {"referer", "cs(Referer)"},
                             {"referer", "cs(Referrer)"},
                             {"ua", "cs(User-Agent)"},
                             {"host", "x-host-header"},
                             {"host", "cs-host"},
                             {"host", "cs(Host)"},
                             {"duration", "time-taken", fileFormat.durationExponent},
                             {"duration", "TimeTakenMS", -3}}});
}

// Applies the directives above the first rows, which hold for the whole file.
void readDirectives(const Sample& sample, bool isCloudfront, FileFormat& fileFormat) {
  if (isCloudfront) fileFormat.durationExponent = 0;
  for (std::string_view line : sample.lines) {
    if (line.starts_with("#Software: Apache Tomcat")) fileFormat.durationExponent = 0;
    if (consume(line, "#Time Format:") && equalIgnoringCase(trim(line), "Local")) fileFormat.zone = "local";
    if (consume(line, "#GMT-Offset:") && Zone::find(std::string(trim(line)))) fileFormat.zone = trim(line);
  }
  fileFormat.dialect.delimiter = Dialect::kBlanks;
  fileFormat = firstW3cFormat(fileFormat, sample.text);
}

// A #Fields line with only commas between its names is the header of a CSV table, not of a W3C log.
template <bool kIsCloudfront>
Probe probeW3c(const Sample& sample, const FormatOptions& /*options*/) {
  const bool fits = std::ranges::any_of(sample.lines, [](std::string_view line) {
    return consume(line, kW3cFields) && (!contains(line, ",") || trim(line).find_first_of(" \t") != kNotFound) &&
           (!kIsCloudfront || contains(line, "x-edge-") || contains(line, "x-host-header"));
  });
  const bool isAllDirectives = std::ranges::all_of(sample.lines, [](std::string_view line) {
    return line.starts_with("#Remark:") || line.starts_with("#Software:") || line.starts_with("#Version:") ||
           line.starts_with(kW3cDate);
  });
  const std::size_t lines = fits || (isAllDirectives && !kIsCloudfront) ? sample.lines.size() : 0;
  return {lines, lines * Evidence::kCertain,
          [&sample](Detection& detection) { readDirectives(sample, kIsCloudfront, detection.fileFormat); }};
}

}  // namespace

const Format kW3cFormat{probeW3c<false>, w3cSchema, makeParser<W3cParser>, makeW3cFramer};
const Format kCloudfrontFormat{probeW3c<true>, w3cSchema, makeParser<W3cParser>, makeW3cFramer};

}  // namespace logmill

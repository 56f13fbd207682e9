// The W3C extended format of IIS and CloudFront. A #Fields line names the columns, and may come again with others.
#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/delimited/csv.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/vocabulary.h"
#include "format/web/w3c_directives.h"
#include "functions/catalog.h"
#include "simd/kernels.h"
#include "simd/text_search.h"
#include "value/calendar.h"

namespace logmill {
namespace {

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
Probe probe(const Sample& sample, const FormatOptions& /*options*/) {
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

std::unique_ptr<Parser> w3cParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return std::make_unique<W3cParser>(fileFormat, request);
}

}  // namespace

const Format kW3cFormat{probe<false>, w3cSchema, w3cParser, makeW3cFramer};
const Format kCloudfrontFormat{probe<true>, w3cSchema, w3cParser, makeW3cFramer};

}  // namespace logmill

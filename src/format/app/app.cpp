// The parser, schema and multiline rules of applications' logs. A record starts with a header: its time and level.
#include "format/app/app.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "base/arena.h"
#include "base/batch.h"
#include "base/counters.h"
#include "base/text/text.h"
#include "format/app/header_reader.h"
#include "format/app/prose.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "value/level.h"

namespace logmill {
namespace {

enum Part : std::uint8_t { kTime, kLevel, kMessage, kUnknownLevel, kPartCount };

class AppParser final : public Parser {
 public:
  AppParser(const FileFormat& fileFormat, const ParseRequest& request)
      : headers_(fileFormat.timeLayout),
        wantsAny_(!request.captures.empty()),
        isInEnvelope_(!fileFormat.envelopes.empty()),
        hasEnvelopeTime_(givesTime(fileFormat.envelopes)) {
    for (const Capture& capture : request.captures) columns_.at(capture.slot.number) = capture.texts;
  }

  void parse(Batch& batch) override {
    ReadAhead ahead(batch);
    for (const Row row : batch.rows) {
      ahead.step();
      const std::string_view record = batch.lines[row];
      // A line that surely starts a record can be malformed only if it is truncated JSON, perhaps behind a colour code.
      if (!wantsAny_ && batch.startsSurely[row] && record[0] != '{' && record[0] != '\x1b') continue;
      headers_.visit(
          record, batch.scratch,
          batch.headersAbove[row], [&](const RecordHeader& header) __attribute__((always_inline)) {
            fill(batch, row, header);
          });
    }
  }

  Mismatch explain(std::string_view line) override {
    if (line.starts_with('{')) return {line.size(), "the rest of the JSON object"};
    return {0, "a time or a level, or a record above this line"};
  }

 private:
  [[gnu::always_inline]] void fill(Batch& batch, Row row, const RecordHeader& header) {
    // An envelope shows that a program wrote the line, so plain text in an envelope is a record too.
    if (header.kind == LineKind::kCutOff ||
        (header.kind == LineKind::kText && !(isInEnvelope_ && batch.hasEnvelope[row])))
      batch.verdicts[row] = Verdict::kMalformed;
    if (columns_[kTime] != nullptr)
      (*columns_[kTime])[row] = header.time.substr(0, header.hasYear || !hasEnvelopeTime_ ? kNotFound : 0);
    if (columns_[kLevel] != nullptr) (*columns_[kLevel])[row] = header.level;
    if (columns_[kMessage] != nullptr) (*columns_[kMessage])[row] = header.message();
    if (columns_[kUnknownLevel] != nullptr) (*columns_[kUnknownLevel])[row] = header.unknownLevel;
  }

  HeaderReader headers_;
  bool wantsAny_;
  bool isInEnvelope_;
  bool hasEnvelopeTime_;                      // An envelope's time is preferred to a time with no year.
  std::array<Texts*, kPartCount> columns_{};  // Null for a part that is not wanted.
};

Schema appSchema(const FileFormat& fileFormat) {
  Fields fields = {numberedField("time", kTime), numberedField("level", kLevel), numberedField("message", kMessage),
                   numberedField(std::string(kUnknownLevelField), kUnknownLevel)};
  fields[kTime].isTime = true;
  for (const std::string& name : fileFormat.names) fields.push_back(pairField(name));
  return {fileFormat, std::move(fields), {.hasPairs = true}};
}

// Whether the message quotes an error. A program that relays another's output logs those errors at a level of its own.
bool quotesError(std::string_view message) {
  return std::ranges::any_of(split(firstLineOf(message), ' '),
                             [](std::string_view word) { return isListed(word, "ERROR CRITICAL FATAL"); });
}

// A line with a header starts a record, and any other line continues the record above. There are two exceptions, which
// start a record: a crash that no warning or error has announced, and plain text that the record above cannot take.
class AppMultiline final : public MultilineRules {
 public:
  AppMultiline(UsualRecord usual, std::string_view timeLayout)
      : isAmongStructured_(usual == UsualRecord::kStructured), headers_(timeLayout) {}

  Start startOf(std::string_view line) override {
    if (line[0] == '\t') return Start::kUnlessItContinues;
    if (isAmongStructured_ && (line[0] == '{' || startsWithPair(line))) return Start::kAlways;
    switch (headers_.kindOf(line)) {
      case LineKind::kLevelFirst:
      case LineKind::kSecondHalf:
        return Start::kUnlessItCompletes;
      case LineKind::kText:
        return isFileBanner(line) ? Start::kAlways : Start::kUnlessItContinues;
      case LineKind::kCrash:
      case LineKind::kDetail:
        return Start::kUnlessItContinues;
      default:
        return Start::kAlways;
    }
  }

  bool completes(std::string_view lineAbove, std::string_view line) override {
    return headers_.completes(lineAbove, line);
  }

  bool continues(std::string_view header, std::string_view line) override {
    if (isClosed(header)) return false;
    // Some loggers break one object over several lines, between its members.
    if (isAmongStructured_ && trim(header).starts_with('{')) return isIndented(line) || isAmong(line[0], "\"}],");
    // A record of plain text is continued only by indented lines that are not JSON.
    if (isIndented(line) && !isIndented(header) && !isFileBanner(header) && !isJsonLine(line)) return true;
    const LineKind above = headers_.kindOf(header);
    if (above == LineKind::kText) return false;
    if (isIndented(line)) return true;
    // If the header is only a bare word, a similar line may start with a level that is not known.
    if (above == LineKind::kCutOff || (above == LineKind::kLevelFirst && areSimilarRows(header, line))) return false;
    if (!isCrash(line)) return true;
    scratch_.clear();
    const RecordHeader record = headers_.read(header, scratch_);
    return levelOf(record.level) >= Level::kWarn || quotesError(record.message());
  }

  std::optional<std::string> placeholderFor(std::string_view line) override {
    if (!isClosed(line)) return std::nullopt;
    scratch_.clear();
    const std::string_view time = headers_.read(line, scratch_).time;
    return time.empty() || time.find_first_of("\"\\\n") != kNotFound ? "" : concat(R"({"time":")", time, "\"}");
  }

 private:
  // Whether the line is a whole record that nothing can continue.
  [[nodiscard]] bool isClosed(std::string_view line) const {
    line = trim(line);
    return isAmongStructured_ && (line.starts_with('{') ? line.ends_with('}') : startsWithPair(line));
  }

  // Most lines are ruled out by their first bytes, without a scan. A colour code may hide those bytes.
  bool isCrash(std::string_view line) {
    const auto startsLine = [line](const KnownLine& known) { return line.starts_with(known.start); };
    return (line[0] == '\x1b' || std::ranges::any_of(knownLines(), startsLine)) &&
           headers_.kindOf(line) == LineKind::kCrash;
  }

  bool isAmongStructured_;
  HeaderReader headers_;
  Arena scratch_;
};

}  // namespace

std::unique_ptr<MultilineRules> makeAppMultiline(UsualRecord usual, std::string_view timeLayout) {
  return std::make_unique<AppMultiline>(usual, timeLayout);
}

const Format kAppFormat{.probe = probeApp,
                        .schema = appSchema,
                        .parser = makeParser<AppParser>,
                        .multiline = [](const FileFormat& fileFormat) {
                          return makeAppMultiline(UsualRecord::kText, fileFormat.timeLayout);
                        }};

}  // namespace logmill

#include "format/structured/mixed_records.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "base/text/text.h"
#include "format/app/app.h"
#include "format/app/header_reader.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/schema.h"
#include "format/structured/collectors.h"
#include "format/structured/common_fields.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "format/structured/pairs.h"
#include "functions/catalog.h"
#include "value/number.h"

namespace logmill {
namespace {

// Returns true if a line with no header is not a message but a fragment of JSON, a bare JSON value, or binary data.
bool isJunk(std::string_view line) {
  line = trim(line.substr(0, line.find('\n')));
  const bool isList = line.starts_with('[') && (line.size() == 1 || !isLetter(line[1])) &&
                      (line.ends_with(']') || contains(line, "{\""));
  const bool isEndOfObject = line.ends_with('}') && (line.size() == 1 || contains(line, "\":")) &&
                             std::ranges::count(line, '}') > std::ranges::count(line, '{');
  const auto isControl = [](char c) { return isAscii(c) && c < ' ' && !isSpace(c) && c != '\x1b'; };
  return line.empty() || isAmong(line[0], "{}\"],") || isList || isEndOfObject || parseNumber(line) ||
         isListed(line, "true false null") || std::ranges::any_of(line, isControl);
}

// Returns the name of the member that holds the log's time. If the time is joined from a date and a clock, this is the
// clock's name, since a complete time may stand in place of the clock.
std::string nameOfTimeIn(const Schema& schema) {
  Field time = schema.timeField().value_or(namedField("time"));
  while (time.function)
    time = Field(time.function == Function::kJoinDateAndClock ? time.sources.back() : time.sources.front());
  return time.slot.name;
}

class MixedParser final : public Parser {
 public:
  MixedParser(const Schema& schema, const ParseRequest& request, std::unique_ptr<Parser> usual)
      : usual_(std::move(usual)),
        captures_(request.captures),
        collector_(request.captures),
        timeName_(nameOfTimeIn(schema)),
        hasEnvelopeTime_(givesTime(schema.fileFormat().envelopes)),
        headers_(schema.fileFormat().timeLayout) {}

  void parse(Batch& batch) override {
    usual_->parse(batch);
    const auto verdicts = std::span(batch.verdicts).first(batch.size);
    if (std::ranges::count(verdicts, Verdict::kMalformed) == 0) return;
    for (const Row row : batch.rows) {
      if (batch.verdicts[row] == Verdict::kMalformed && readOther(batch, row)) batch.verdicts[row] = Verdict::kUsed;
    }
  }

  Mismatch explain(std::string_view line) override {
    return trim(line).starts_with('{') ? mismatchIn<JsonSyntax>(line).value_or(Mismatch()) : usual_->explain(line);
  }

 private:
  bool readOther(Batch& batch, Row row) {
    const std::string_view record = batch.lines[row];
    const std::string_view start = trim(record);
    if (start.starts_with('{') ? mismatchIn<JsonSyntax>(record)
                               : (startsWithPair(start) ? mismatchIn<LogfmtSyntax>(record) : std::nullopt))
      return false;
    const RecordHeader header = headers_.read(record, batch.scratch, batch.headersAbove[row]);
    const bool isObject = start.starts_with('{');
    if ((header.kind == LineKind::kText && !isObject && isJunk(record)) || isFileBanner(record)) return false;

    pairs_.read(record, row, collector_, batch.scratch);
    for (const Capture& capture : captures_) {
      const std::string& name = capture.slot.name;
      std::string_view value = kEmpty;
      if (name == timeName_ && (header.hasYear || !hasEnvelopeTime_)) value = header.time;
      if (sameName(name, "level")) value = header.level;
      if (name == kUnknownLevelField) value = header.unknownLevel;
      if (sameName(name, "message") && !(isObject && header.kind == LineKind::kText)) value = header.message();
      if (value.empty()) continue;
      (*capture.texts)[row] = value;
      *capture.isNamed = true;
    }
    return true;
  }

  std::unique_ptr<Parser> usual_;
  std::vector<Capture> captures_;
  FieldCollector collector_;
  std::string timeName_;
  bool hasEnvelopeTime_;
  HeaderReader headers_;
  PairReader pairs_;
};

}  // namespace

std::unique_ptr<MultilineRules> makeMixedMultiline(const FileFormat& fileFormat) {
  return logSchema(fileFormat).isWeb() ? nullptr : makeAppMultiline(UsualRecord::kStructured, fileFormat.timeLayout);
}

std::unique_ptr<Parser> makeMixedParser(const FileFormat& fileFormat, const ParseRequest& request,
                                        std::unique_ptr<Parser> usual) {
  const Schema schema = logSchema(fileFormat);
  return schema.isWeb() ? std::move(usual) : std::make_unique<MixedParser>(schema, request, std::move(usual));
}

// A line of another kind adds slightly less confidence here than it would below an application's record. So a log in
// which text and JSON alternate is read as text messages that quote JSON.
Probe withOtherRecords(Probe own, const Sample& sample) {
  const auto unindented = static_cast<std::size_t>(std::ranges::count_if(sample.lines, std::not_fn(isIndented)));
  const bool areCommon = own.confidence > 0 && 4 * own.confidence >= Evidence::kSure * unindented;
  if (!areCommon) return own.ifCommonIn(sample);
  own.confidence += (sample.lines.size() - own.lines) * (Evidence::kPossible - 1);
  return own;
}

}  // namespace logmill

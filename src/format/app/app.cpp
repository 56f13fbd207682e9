// The parser and schema of applications' logs. Each record starts with a header, which holds its time and level.
#include "format/app/app.h"

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "base/batch.h"
#include "base/counters.h"
#include "base/text/text.h"
#include "format/app/header_reader.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/parser.h"
#include "format/schema.h"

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

}  // namespace

const Format kAppFormat{
    .probe = probeApp,
    .schema = appSchema,
    .parser = [](const FileFormat& fileFormat, const ParseRequest& request) -> std::unique_ptr<Parser> {
      return std::make_unique<AppParser>(fileFormat, request);
    },
    .multiline =
        [](const FileFormat& fileFormat) { return makeAppMultiline(UsualRecord::kText, fileFormat.timeLayout); }};

}  // namespace logmill

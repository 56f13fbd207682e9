// Applications' logs: each record starts with a time, and the lines that do not belong to the record above.
#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/batch.h"
#include "base/counters.h"
#include "base/text/text.h"
#include "format/app/gist.h"
#include "format/app/heading.h"
#include "format/app/recognise.h"
#include "format/app/record_starts.h"
#include "format/delimited/header.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/folding.h"
#include "format/format.h"
#include "format/parser.h"
#include "format/parser_chain.h"
#include "format/reading.h"
#include "format/schema.h"
#include "format/structured/common_fields.h"
#include "format/structured/named_fields.h"
#include "format/web/access.h"
#include "value/level.h"

namespace logmill {
namespace {

enum Part : std::uint8_t { kTime, kLevel, kMessage, kPartCount };

// A line may hide its time or level: a log whose first lines had no colours may have them on its rarer levels, and
// text that was pasted from a page has no-break spaces. Nothing if it has neither.
std::optional<std::string_view> plainFormOf(std::string_view line, Arena& scratch) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  const std::string_view start = line.substr(0, 256);
  if (contains(start, "\x1b[")) return withoutColours(line, scratch);
  if (!contains(start, kNoBreakSpace)) return std::nullopt;
  std::string plain;
  for (std::string_view rest = line; !rest.empty();) {
    if (!consume(rest, kNoBreakSpace)) {
      plain += rest.front();
      rest.remove_prefix(1);
    } else if (!rest.starts_with(' ')) {
      plain += ' ';
    }
  }
  return scratch.copy(plain);
}

// A program that has loaded another logger, or one beside it, may write JSON records into the same log.
class JsonRecords {
 public:
  std::optional<Gist> read(std::string_view line, Arena& scratch) {
    if (!line.starts_with("{\"")) return std::nullopt;
    if (!gists_) gists_ = std::make_unique<GistReader>();
    const Gist gist = gists_->read(line.substr(0, line.find('\n')), scratch);
    return gist.time.empty() || gist.level.empty() ? std::nullopt : std::optional(gist);
  }

 private:
  std::unique_ptr<GistReader> gists_;
};

class AppFolding final : public Folding {
 public:
  explicit AppFolding(const Reading& reading) : pattern_(reading.pattern), starts_(reading.pattern) {}

  bool opens(std::string_view line) override {
    if (starts_.find(line) != nullptr) return true;
    if (isIndented(line)) return false;
    scratch_.clear();
    const std::optional<std::string_view> plain = plainFormOf(line, scratch_);
    return plain ? starts_.find(*plain) != nullptr : objects_.read(line, scratch_).has_value();
  }

  // A server's requests may follow its start-up messages, and must not vanish into the last of those.
  bool continues(std::string_view /*opening*/, std::string_view line) override {
    return isIndented(line) || !contains(line, "] \"") || !isAccessLine(line);
  }

  [[nodiscard]] std::optional<std::string> openingPattern() const override { return pattern_.substr(1); }

 private:
  std::string pattern_;
  RecordStarts starts_;
  JsonRecords objects_;
  Arena scratch_;
};

class AppParser final : public Parser {
 public:
  AppParser(const Reading& reading, const ParseRequest& request)
      : starts_(reading.pattern), headings_(reading), wantsAny_(!request.captures.empty()) {
    for (const Capture& capture : request.captures) columns_.at(capture.slot.number) = capture.texts;
  }

  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      const std::string_view record = batch.lines[row];
      const Found found = read(record, row);
      if (found == Found::kAll) continue;
      const std::optional<std::string_view> plain = plainFormOf(record, batch.scratch);
      if ((plain && read(*plain, row) != Found::kNothing) || found != Found::kNothing) continue;
      if (const std::optional<Gist> gist = objects_.read(record, batch.scratch)) {
        fill(row, gist->time, gist->level, gist->message);
      } else {
        batch.verdicts[row] = Verdict::kMalformed;
      }
    }
  }

  Mismatch explain(std::string_view line) override {
    return {0, isAccessLine(line) ? "a time; --format access reads lines such as this"
                                  : "a time, or a record above this line"};
  }

 private:
  enum class Found : std::uint8_t { kNothing, kNoLevel, kAll };

  Found read(std::string_view record, Row row) {
    const RecordStart* const start = starts_.find(record);
    if (start == nullptr) return Found::kNothing;
    if (!wantsAny_) return Found::kAll;
    const Heading heading = headings_.read(record, *start);
    fill(row, heading.time, heading.level ? nameOf(*heading.level) : kEmpty,
         columns_[kMessage] != nullptr ? heading.message() : kEmpty);
    return heading.level ? Found::kAll : Found::kNoLevel;
  }

  void fill(Row row, std::string_view time, std::string_view level, std::string_view message) {
    if (columns_[kTime] != nullptr) (*columns_[kTime])[row] = time;
    if (columns_[kLevel] != nullptr) (*columns_[kLevel])[row] = level;
    if (columns_[kMessage] != nullptr) (*columns_[kMessage])[row] = message;
  }

  RecordStarts starts_;
  HeadingReader headings_;
  JsonRecords objects_;
  bool wantsAny_;
  std::array<Texts*, kPartCount> columns_{};  // null for a part that is not wanted
};

bool holdsPairs(const Sample& messages) { return 2 * kLogfmtFormat.count(messages, {}) > messages.lines.size(); }

std::size_t countApp(const Sample& sample, const FormatOptions& options) {
  // syslog's lines start with a time too.
  if (2 * kSyslogFormat.count(sample, options) > sample.lines.size()) return 0;
  const AppFit fit = fitOfApp(sample, options);
  const bool yieldsToTable =
      fit.sureLines == 0 && fit.lines > 1 && fit.lines == sample.lines.size() && !holdsPairs(Sample(fit.messages));
  return fit.lines - (yieldsToTable ? 1 : 0);
}

// A few lines above the first record are its title, unless they are the end of a stack trace.
void studyBanner(const Sample& sample, std::size_t count, Detection& detection) {
  const auto isOfTrace = [](std::string_view line) {
    return line.starts_with('\t') ||
           (isIndented(line) && trim(line).size() > 2 && isLetter(trim(line)[0]) && isLetter(trim(line)[1]));
  };
  const std::span banner = std::span(sample.lines).first(count);
  if (count == 0 || count > kMostTitles || count == sample.lines.size() || std::ranges::any_of(banner, isOfTrace))
    return;
  detection.titles.assign(banner.begin(), banner.end());
  detection.preambleBytes = sample.text.find('\n', between(sample.text.data(), endOf(banner.back())).size()) + 1;
}

// Where most messages are key=value pairs, those are fields too.
void studyApp(const Sample& sample, const FormatOptions& options, Detection& detection) {
  AppFit fit = fitOfApp(sample, options);
  detection.reading = std::move(fit.reading);
  if (fit.lines > 0) studyBanner(sample, fit.linesAbove, detection);
  if (const Sample messages(fit.messages); holdsPairs(messages)) kLogfmtFormat.study(messages, options, detection);
}

Schema appSchema(const Reading& reading) {
  Fields fields = {numberedField("time", kTime), numberedField("level", kLevel), numberedField("message", kMessage)};
  fields[kTime].isTime = true;
  const Schema::Traits traits{.isOpen = !reading.names.empty(),
                              .timeLayout = reading.startsWithYear ? "%y/%m/%d %T" : ""};
  if (!traits.isOpen) return {reading, std::move(fields), traits};
  const Schema pairs = withCommonFields(namedSchema(reading));
  fields[kLevel] = filledIn(fields[kLevel], pairs.find("level").value());
  fields.insert(fields.end(), pairs.fields().begin(), pairs.fields().end());
  return {reading, std::move(fields), traits};
}

std::unique_ptr<Parser> appParser(const Reading& reading, const ParseRequest& request) {
  return nestParsers(
      request, [&](const ParseRequest& own) { return std::make_unique<AppParser>(reading, own); },
      {Slot::Kind::kNumbered, kMessage},
      [&](const ParseRequest& ofPairs) { return kLogfmtFormat.parser(reading, ofPairs); });
}

}  // namespace

const Format kAppFormat{
    .count = countApp,
    .study = studyApp,
    .schema = appSchema,
    .parser = appParser,
    .folding = [](const Reading& reading) -> std::unique_ptr<Folding> { return std::make_unique<AppFolding>(reading); },
    .countSure =
        [](const Sample& sample, const FormatOptions& options) {
          return std::min(countApp(sample, options), fitOfApp(sample, options).sureLines);
        },
    .isPlainText = [](std::string_view, Verdict verdict) { return verdict == Verdict::kMalformed; }};

}  // namespace logmill

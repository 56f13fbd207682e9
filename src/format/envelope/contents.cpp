#include "format/envelope/contents.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/arena.h"
#include "base/batch.h"
#include "base/text/text.h"
#include "format/app/header_reader.h"
#include "format/envelope/envelope.h"
#include "format/structured/json.h"

namespace logmill {
namespace {

class EnvelopeParser final : public Parser {
 public:
  EnvelopeParser(const FileFormat& fileFormat, const ParseRequest& request, std::unique_ptr<Parser> ofContent,
                 bool spansLines)
      : envelopes_(fileFormat.envelopes),
        unwrapper_(fileFormat.envelopes),
        ofContent_(std::move(ofContent)),
        spansLines_(spansLines) {
    std::vector<Capture> labels;
    for (const Capture& capture : request.captures) {
      if (capture.slot.number == Wrapped::kLevelOfContent) {
        levels_ = capture.texts;
        headers_.emplace("", LevelContext::kInMessage);
      } else {
        (capture.slot.name.empty() ? captures_ : labels).push_back(capture);
      }
    }
    if (!labels.empty()) labels_.emplace(labels);
    for (const std::string& name : envelopes_) {
      const Envelope& envelope = *envelopeNamed(name);
      replacesLines_ |= envelope.replacesLine;
      if (envelope.container != nullptr) container_ = envelope.container;
    }
  }

  void parse(Batch& batch) override {
    const Selection rows = batch.rows;
    for (const Row row : rows) unwrap(batch, row);
    batch.keepUsed();
    for (const Row row : levels_ != nullptr ? Rows(batch.rows) : Rows())
      (*levels_)[row] = headers_->read(batch.lines[row], batch.scratch).level;
    ofContent_->parse(batch);
    for (const Row row : rows) batch.lines[row] = lines_[row];
  }

  // A container's envelope has already been removed from `line`, unless that envelope itself is malformed.
  Mismatch explain(std::string_view line) override {
    const auto isContainer = [](const std::string& name) { return envelopeNamed(name)->container != nullptr; };
    Arena scratch;
    Unwrapper inner(
        std::span(std::find_if(envelopes_.rbegin(), envelopes_.rend(), isContainer).base(), envelopes_.end()));
    const Wrapped& wrapped = *inner.unwrap(line, scratch);
    Mismatch mismatch = ofContent_->explain(wrapped.content());
    mismatch.offset += line.size() - wrapped.content().size();
    if (container_ == nullptr) return mismatch;
    if (mismatch.expected.empty()) return {0, std::string(container_->expected)};
    return {mismatch.offset, concat(mismatch.expected, ", inside ", container_->expected)};
  }

 private:
  void unwrap(Batch& batch, Row row) {
    std::string_view below = lines_[row] = batch.lines[row];
    const Wrapped* const wrapped =
        unwrapper_.unwrap(spansLines_ ? bareLine(takeUntil(below, '\n')) : std::exchange(below, ""), batch.scratch);
    if (wrapped == nullptr || (wrapped->isPiece && !container_->lastPieceIsWhole)) {
      batch.verdicts[row] = Verdict::kMalformed;
      return;
    }
    for (const Capture& capture : captures_) (*capture.texts)[row] = wrapped->parts[capture.slot.number];
    if (labels_) {
      labels_->startRecord(row);
      json_.read(wrapped->parts[Wrapped::kLabels], *labels_, batch.scratch);
    }
    batch.hasEnvelope[row] = wrapped->hasEnvelope;
    batch.lines[row] = wrapped->content();
    if (replacesLines_) lines_[row] = wrapped->line;
    if (!batch.headersAbove[row].empty()) unwrapHeaderAbove(wrapped->parts[Wrapped::kTime], batch, row);
    if (!below.empty()) addLines(below, batch, row);
    if (trim(batch.lines[row]).empty() || (!batch.hasEnvelope[row] && isRemark(batch.lines[row])))
      batch.verdicts[row] = Verdict::kSkipped;
  }

  // If the header above came long before this record, it is dropped, so that the envelope's own time is used.
  void unwrapHeaderAbove(std::string_view time, Batch& batch, Row row) {
    const Wrapped* const above = unwrapper_.unwrap(batch.headersAbove[row], batch.scratch);
    const bool isRecent = above != nullptr && areCloseInTime(above->parts[Wrapped::kTime], time, kLongestPauseInRecord);
    batch.headersAbove[row] = isRecent ? above->content() : kEmpty;
  }

  void addLines(std::string_view below, Batch& batch, Row row) {
    std::string content(batch.lines[row]);
    std::string line(replacesLines_ ? lines_[row] : "");
    std::pair sizes(content.size(), line.size());  // The sizes without any blank lines at the end.
    while (!below.empty()) {
      const Wrapped* const wrapped = unwrapper_.unwrap(bareLine(takeUntil(below, '\n')), batch.scratch);
      // The line was a piece of a message, and the framer has moved its text to a later line.
      if (wrapped == nullptr) continue;
      content.append("\n").append(wrapped->content());
      if (replacesLines_) line.append("\n").append(wrapped->line);
      if (!trim(wrapped->content()).empty()) sizes = {content.size(), line.size()};
    }
    batch.lines[row] = batch.scratch.copy(std::string_view(content).substr(0, sizes.first));
    if (replacesLines_) lines_[row] = batch.scratch.copy(std::string_view(line).substr(0, sizes.second));
    for (const Capture& capture : captures_) {
      if (capture.slot.number == Wrapped::kContent) (*capture.texts)[row] = batch.lines[row];
    }
  }

  std::vector<std::string> envelopes_;
  Unwrapper unwrapper_;
  std::unique_ptr<Parser> ofContent_;
  bool spansLines_;
  std::vector<Capture> captures_;
  Texts* levels_ = nullptr;  // The output for the levels of plain text. Null if they are not wanted.
  std::optional<HeaderReader> headers_;
  std::optional<FieldCollector> labels_;
  JsonSyntax json_;
  const Envelope::Container* container_ = nullptr;
  bool replacesLines_ = false;

  Texts lines_;
};

}  // namespace

std::unique_ptr<Parser> makeEnvelopeParser(const FileFormat& fileFormat, const ParseRequest& request,
                                           std::unique_ptr<Parser> ofContent, bool spansLines) {
  return std::make_unique<EnvelopeParser>(fileFormat, request, std::move(ofContent), spansLines);
}

}  // namespace logmill

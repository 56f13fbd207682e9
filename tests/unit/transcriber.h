#pragma once

#include <algorithm>
#include <catch2/catch.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"
#include "exec/record_binder.h"
#include "format/formats.h"
#include "format/records.h"

namespace logmill {

struct Log {
  FileFormat fileFormat;
  std::vector<std::string> fields;  // to show
};

// Frames and parses lines as a run does. It shows a record as "LINE: FIELD|FIELD", or as "LINE: REASON" if it is
// dropped. Lines that come after their record was shown are put with it.
class Transcriber {
 public:
  using Strings = std::vector<std::string>;

  explicit Transcriber(const Log& log) : log_(log), framer_(framerOf(log.fileFormat)) {}

  // What the framer does not take is offered again with the next lines.
  void offer(std::span<const std::string> lines, Framer::Ending ending) {
    for (const std::string& line : lines) waiting_ += line + '\n';
    while (!waiting_.empty()) {
      Arena padded;
      const std::string_view text = padded.copy(waiting_);
      // Every other time, its plain lines are looked over first.
      const std::size_t plain =
          framer_ && framer_->passesOverLines() && ++offers_ % 2 == 0 ? framer_->plainSize(text) : 0;
      const Framer::Frame frame = framer_ ? framer_->frame(text, plain, ending) : Framer::Frame{.size = text.size()};
      if (frame.size == 0) return;
      take(frame, frame.rewritten ? *frame.rewritten : text.substr(0, frame.size));
      waiting_.erase(0, frame.size);
    }
  }

  // As a later run does.
  void resume() {
    const std::string state = framer_->state();
    framer_ = framerOf(log_.fileFormat);
    framer_->restore(ByteReader(state));
  }

  Strings finish() {
    offer({}, Framer::Ending::kFinal);
    REQUIRE(waiting_.empty());
    while (const std::optional<std::string> line = framer_ ? framer_->remainder() : std::nullopt) take({}, *line);
    return records_;
  }

  [[nodiscard]] const Strings& records() const { return records_; }

 private:
  static std::uint64_t linesIn(std::string_view text) { return std::count(text.begin(), text.end(), '\n'); }

  void take(const Framer::Frame& frame, std::string_view text) {
    if (frame.isSkipped) {
      lines_ += linesIn(text);
      return;
    }
    Arena padded;
    const FileFormat& fileFormat = frame.fileFormat ? *frame.fileFormat : log_.fileFormat;
    const std::size_t count = records_.size();
    parse(fileFormat, padded.copy(concat(frame.recordAbove, text)), frame.joins, frame.context);
    lines_ -= linesIn(frame.recordAbove);
    if (frame.recordAbove.empty() || records_.size() == count) return;

    // The record is shown anew, in the place of the last that has its first line, and so its source.
    const std::string whole = records_.back().substr(records_.back().find(':'));
    const std::string firstLine = firstLines_.back();
    records_.pop_back();
    firstLines_.pop_back();
    const auto place = std::find(firstLines_.rbegin(), firstLines_.rend(), firstLine);
    REQUIRE(place != firstLines_.rend());
    std::string& record = records_[firstLines_.rend() - place - 1];
    record.replace(record.find(':'), std::string::npos, whole);
  }

  void parse(const FileFormat& fileFormat, std::string_view text, std::span<const Join> joins,
             std::string_view context) {
    const Schema schema = schemaOf(fileFormat);
    const ScanOptions options;
    RecordBinder binder(schema, options, batch_);
    std::vector<Node*> nodes;
    nodes.reserve(log_.fields.size());
    for (const std::string& name : log_.fields) nodes.push_back(&binder.asText(binder.bind(Expression::ofField(name))));
    binder.start();

    const std::unique_ptr<MultilineRules> multiline = multilineRulesOf(fileFormat);
    RecordSplitter splitter(text, joins, multiline.get(), context);
    while (splitter.next(batch_)) {
      const Texts lines = batch_.lines;
      binder.parse(RecordBinder::Sharing::kOneQuery);
      for (Row row = 0; row < static_cast<Row>(batch_.size); ++row) {
        if (batch_.verdicts[row] == Verdict::kSkipped) continue;
        records_.push_back(concat(lines_ + batch_.lineOffsets[row] + 1, ": ", shown(row, nodes)));
        firstLines_.emplace_back(bareLine(lines[row].substr(0, lines[row].find('\n'))));
      }
    }
    lines_ += splitter.lineCount();
  }

  [[nodiscard]] std::string shown(Row row, std::span<Node* const> nodes) const {
    if (isDropped(batch_.verdicts[row])) return std::string(kVerdictNames[indexOf(batch_.verdicts[row])]);
    Strings values;
    for (Node* node : nodes) values.emplace_back(node->values(batch_.rows).texts[row]);
    return join(values, "|");
  }

  const Log& log_;
  std::unique_ptr<Framer> framer_;  // null if each line stands alone
  std::string waiting_;
  std::size_t offers_ = 0;
  Batch batch_;
  std::uint64_t lines_ = 0;
  Strings records_;
  Strings firstLines_;  // of each record
};

inline std::vector<std::string> recordsOf(const Log& log, const std::vector<std::string>& lines) {
  Transcriber transcriber(log);
  transcriber.offer(lines, Framer::Ending::kFinal);
  return transcriber.finish();
}

}  // namespace logmill

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exec/record_binder.h"
#include "format/formats.h"
#include "format/records.h"
#include "harness.h"

namespace logmill::fuzz {

// What came of each record, for comparing two readings.
struct Transcript {
  std::shared_ptr<const FileFormat> fileFormat;  // of the file, if it has one
  std::string records;
  std::uint64_t malformed = 0;
};

// Asks a reading for every field that it has, and for why its malformed lines are.
class AllFields {
 public:
  explicit AllFields(const FileFormat& fileFormat)
      : schema_(schemaOf(fileFormat)), multiline_(multilineRulesOf(fileFormat)), binder_(schema_, options_, batch_) {
    constexpr std::size_t kMostFields = 64;
    std::vector<std::string> names = schema_.fieldNames();
    names.resize(std::min(names.size(), kMostFields));
    // Matching agents is RE2's work, and would take most of the time.
    std::erase_if(names, [](const std::string& name) { return name == "bot" || name == "browser" || name == "os"; });
    for (const std::string& name : names) fields_.push_back(&binder_.asText(binder_.bind(Expression::ofField(name))));
    binder_.start();
  }

  [[nodiscard]] const FileFormat& fileFormat() const { return schema_.fileFormat(); }

  // A parser may learn a shortcut from a line that it sees often.
  void rehearse(std::string_view line) {
    std::string lines;
    for (std::size_t row = 0; row < kBatchRows; ++row) lines.append(line).push_back('\n');
    const PaddedText padded(lines);
    RecordSplitter(padded.view(), {}, nullptr).next(batch_);
    binder_.parse(RecordBinder::Sharing::kOneQuery);
  }

  void read(std::string_view lines, std::span<const Join> joins, std::string_view context, Transcript& out) {
    const PaddedText padded(lines);
    for (RecordSplitter splitter(padded.view(), joins, multiline_.get(), context); splitter.next(batch_);) {
      binder_.parse(RecordBinder::Sharing::kOneQuery);
      for (std::size_t row = 0; row < batch_.size; ++row) transcribe(row, out);
    }
  }

 private:
  void transcribe(std::size_t row, Transcript& out) {
    const Verdict verdict = batch_.verdicts[row];
    if (verdict == Verdict::kSkipped) return;
    out.records += static_cast<char>(verdict);
    if (verdict == Verdict::kUsed) {
      for (Node* field : fields_) {
        const Column& column = field->values(batch_.rows);
        out.records += static_cast<char>(column.tags[row]);
        appendString(out.records, column.texts[row]);
      }
    } else if (verdict == Verdict::kMalformed) {
      ++out.malformed;
      const std::string_view line = batch_.lines[row];
      if (!explainer_) explainer_ = parserOf(fileFormat(), {});
      require(explainer_->explain(line).offset <= line.size(), "a mismatch lies within its line");
    }
  }

  Schema schema_;
  std::unique_ptr<MultilineRules> multiline_;
  ScanOptions options_;
  Batch batch_;
  RecordBinder binder_;
  std::vector<Node*> fields_;
  std::unique_ptr<Parser> explainer_;
};

}  // namespace logmill::fuzz

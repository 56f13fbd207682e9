// The code shared by the formats in which each record names its own fields: JSON, logfmt and LTSV.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/parser.h"
#include "format/structured/collectors.h"

namespace logmill {

// Takes the place of JsonLineTemplate in a syntax that reads every line in full.
struct NoLineTemplate {
  void read(const Batch& /*batch*/, Selection& /*rows*/, std::span<Texts* const> /*columns*/) {}
  void learn(const Texts& /*lines*/, Rows /*rows*/, std::span<Texts* const> /*columns*/) {}
};

// Reads a line that has no padding, by copying it first. A Syntax has `read(line, collector, scratch)`, which offers
// each field of a padded line and returns an optional Mismatch. It also has `mayBeRecord(line)`, which is false for a
// line that `read` would accept although it is of another kind.
template <typename Syntax, typename Collector>
std::optional<Mismatch> readUnpadded(std::string_view line, Collector& collector) {
  thread_local Arena scratch;
  thread_local Syntax syntax;
  // A long line gets a temporary arena and syntax, so that its memory is freed afterwards.
  if (Arena own; line.size() > kMiB) return Syntax().read(own.copy(line), collector, own);
  scratch.clear();
  return syntax.read(scratch.copy(line), collector, scratch);
}

template <typename Syntax>
std::optional<Mismatch> mismatchIn(std::string_view line) {
  NoCollector nothing;
  return readUnpadded<Syntax>(line, nothing);
}

// Makes the probe fill in the file format's `names` with the field names in the sample's own records.
template <typename Syntax>
Probe withNames(Probe probe, const Sample& sample, std::optional<std::string> recordStart = std::nullopt) {
  probe.complete = [&sample, recordStart = std::move(recordStart)](Detection& detection) {
    NameCollector names(detection.fileFormat.names);
    for (const std::string_view line : sample.lines) {
      if (Syntax::mayBeRecord(line)) readUnpadded<Syntax>(line, names);
    }
    detection.recordStart = recordStart;
  };
  return probe;
}

// Parses lines of one syntax. If `required` is not empty, a line without that field is malformed.
template <typename Syntax>
class NamedFieldParser final : public Parser {
 public:
  NamedFieldParser(std::vector<Capture> captures, std::string_view required)
      : required_(required), collector_(captures) {
    if (!required.empty()) {
      captures.push_back({namedField(required_).slot, &requiredTexts_, &isRequiredNamed_});
      collector_ = FieldCollector(captures);
    }
    for (const Capture& capture : captures) columns_.push_back(capture.texts);
  }

  void parse(Batch& batch) override {
    Selection rows = batch.rows;
    lineTemplate_.read(batch, rows, columns_);
    ReadAhead ahead(batch);
    rows.narrow([&](Row row) {
      ahead.step();
      collector_.startRecord(row);
      if (Syntax::mayBeRecord(batch.lines[row]) && !syntax_.read(batch.lines[row], collector_, batch.scratch))
        return true;
      collector_.dropRecord();
      batch.verdicts[row] = Verdict::kMalformed;
      return false;
    });
    lineTemplate_.learn(batch.lines, rows, columns_);
    if (required_.empty()) return;
    for (const Row row : batch.rows) {
      if (requiredTexts_[row].empty()) batch.verdicts[row] = Verdict::kMalformed;
    }
  }

  Mismatch explain(std::string_view line) override {
    return mismatchIn<Syntax>(line).value_or(
        Mismatch{0, required_.empty() ? "" : concat("a record with the field ", quote(required_))});
  }

 private:
  std::string required_;
  Texts requiredTexts_;
  bool isRequiredNamed_ = false;
  std::vector<Texts*> columns_;
  FieldCollector collector_;
  Syntax syntax_;
  typename Syntax::LineTemplate lineTemplate_;
};

template <typename Syntax>
std::unique_ptr<Parser> namedFieldParser(const FileFormat& /*fileFormat*/, const ParseRequest& request) {
  return std::make_unique<NamedFieldParser<Syntax>>(request.captures, std::string_view());
}

}  // namespace logmill

// What the formats share in which each record names its own fields: JSON, logfmt and LTSV.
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
#include "format/schema.h"
#include "format/structured/collectors.h"

namespace logmill {

// For a syntax that reads every line in full. JsonShape is the other kind.
struct NoShape {
  void read(const Batch& /*batch*/, Selection& /*rows*/, std::span<Texts* const> /*columns*/) {}
  void learn(const Texts& /*lines*/, Rows /*rows*/, std::span<Texts* const> /*columns*/) {}
};

// A Syntax has `read(line, collector, scratch)`, which offers each field and returns an optional Mismatch, and
// `mayBeRecord(line)`, which is false for a line that it would read though it is of another kind. The line for `read`
// must have its padding, which this gives it.
template <typename Syntax, typename Collector>
std::optional<Mismatch> readUnpadded(std::string_view line, Collector& collector) {
  thread_local Arena scratch;
  thread_local Syntax syntax;
  // What a long line takes is not kept.
  if (Arena own; line.size() > kMiB) return Syntax().read(own.copy(line), collector, own);
  scratch.clear();
  return syntax.read(scratch.copy(line), collector, scratch);
}

template <typename Syntax>
std::optional<Mismatch> mismatchIn(std::string_view line) {
  NoCollector nothing;
  return readUnpadded<Syntax>(line, nothing);
}

// Makes a probe give the reading the names that the sample's own records have.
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

Schema namedSchema(const FileFormat& fileFormat);
// For formats whose names are the user's.
Schema logSchema(const FileFormat& fileFormat);

// A line that lacks the field `required`, if one is named, is some other kind of record, and so malformed.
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
    shape_.read(batch, rows, columns_);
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
    shape_.learn(batch.lines, rows, columns_);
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
  typename Syntax::Shape shape_;
};

template <typename Syntax>
std::unique_ptr<Parser> namedFieldParser(const FileFormat& /*fileFormat*/, const ParseRequest& request) {
  return std::make_unique<NamedFieldParser<Syntax>>(request.captures, "");
}

}  // namespace logmill

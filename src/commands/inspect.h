// Finds out how one file is read, and why some of its lines are dropped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/counters.h"
#include "commands/field_stats.h"
#include "commands/split_source.h"
#include "format/file_format.h"
#include "format/parser.h"
#include "input/paths.h"
#include "query/parsed_query.h"
#include "value/calendar.h"

namespace logmill {

struct Inspection {
  struct FieldSample {
    std::string name;
    std::vector<std::string> values;
  };
  struct Failure {
    DroppedLine line;
    Mismatch mismatch;  // Where parsing failed, if the line is malformed.
  };

  std::string name;
  std::vector<std::string> encodings;
  std::optional<Detection> detection;  // Not set if the file is empty.
  std::vector<std::string> fieldNames;

  // Says where the file can be cut; see cutPatternOf. A piece can then be read alone, with the first `sampleBytes` of
  // the file as its --sample.
  std::optional<std::string> cutPattern;
  std::uint64_t sampleBytes = 0;
  std::optional<std::pair<Instant, Instant>> times;  // The earliest and the latest time.
  std::string unreadTime;                            // An example of a time that could not be parsed.
  std::vector<std::string> unreadEnds;               // Examples of text after the format's last field.
  std::vector<FieldSample> fields;
  std::size_t moreFields = 0;
  std::optional<std::vector<FieldStats>> stats;
  Counters counters;
  std::vector<Failure> failures;  // The first few dropped lines for each reason.
  std::vector<std::string> problems;
};

// Runs the query over the whole file. An error in reading the file is returned in `problems`.
Inspection inspect(const InputPath& input, const ParsedQuery& query, JobOptions options, bool withStats);

}  // namespace logmill

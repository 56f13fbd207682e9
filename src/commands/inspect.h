// How one file is read, and why some of its lines are not.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/counters.h"
#include "commands/job_options.h"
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
    Mismatch mismatch;  // if it is malformed
  };

  std::string name;
  std::vector<std::string> encodings;
  std::optional<Detection> detection;  // none if the file is empty
  std::vector<std::string> fieldNames;

  // As from `cutPatternOf`. Any run of its records can then be read alone, given its first `sampleBytes` as a sample.
  std::optional<std::string> cutPattern;
  std::uint64_t sampleBytes = 0;
  std::optional<std::pair<Instant, Instant>> times;  // the earliest and the latest
  std::string unreadTime;                            // one that could not be read
  std::vector<std::string> unreadEnds;               // of some lines, after the fields that the format knows
  std::vector<FieldSample> fields;
  std::size_t moreFields = 0;
  Counters counters;
  std::vector<Failure> failures;  // the first few of each reason
  std::vector<std::string> problems;
};

// Runs the query over the whole file. A file that cannot be read gives a problem.
Inspection inspect(const InputPath& input, const ParsedQuery& query, JobOptions options);

}  // namespace logmill

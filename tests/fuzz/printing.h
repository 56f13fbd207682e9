#pragma once

#include <filesystem>

#include "base/text/utf8.h"
#include "harness.h"
#include "output/writers.h"
#include "plan/group_key.h"
#include "present/table.h"
#include "result/executor.h"

namespace logmill::fuzz {

inline ResourceBudget roomyBudget() { return {1, 256 * kMiB, std::filesystem::temp_directory_path()}; }

// Filling in the empty ones takes as long as thousands of other inputs.
inline bool spansManyBuckets(Aggregation& aggregation, const ResultSchema& schema, Span span) {
  constexpr std::int64_t kMany = 100;
  const Bucket window = schema.period.withBothEnds().value_or(Bucket{INT64_MAX, INT64_MIN});
  Instant first = window.start;
  Instant last = window.end;
  aggregation.visit(0, [&](std::size_t, const Groups& groups) {
    for (std::size_t i = 0; i < groups.size; ++i) {
      first = std::min(first, bucketOfKey(groups.keys[i], schema));
      last = std::max(last, bucketOfKey(groups.keys[i], schema));
    }
  });
  const Int128 leastSeconds = span.count * (span.unit == Span::Unit::kSecond ? 1 : kSecondsPerDay);
  return Int128{last} - first > kMany * leastSeconds * kMicrosPerSecond;
}

inline OutputOptions outputChosenBy(std::size_t choice) {
  const auto format = static_cast<OutputFormat>(choice % kOutputFormatNames.size());
  return {.format = format,
          .titles = true,
          .knowsSeconds = true,
          .width = format == OutputFormat::kTable ? choice % 100 : 0};
}

inline void finishAndPrint(const Plan& plan, Aggregation& aggregation, const OutputOptions& options) {
  const ResultSchema& stored = plan.storedSchema();
  if (stored.every && spansManyBuckets(aggregation, stored, plan.schema().every.value_or(*stored.every))) return;
  Sink sink("/dev/null");
  ResultStats outcome;
  const std::unique_ptr<RowWriter> writer = makeWriter(options, sink);
  options.format == OutputFormat::kTable ? presentTable(plan, aggregation, *writer, outcome, {.width = options.width})
                                         : finishResult(plan, aggregation, *writer, outcome);
  require(outcome.failingRows <= outcome.keptRows, "--fail-if matches only rows that are kept");
  if (options.format != OutputFormat::kTsv && options.format != OutputFormat::kCsv) {
    require(isUtf8(sink.buffer()), "output other than TSV and CSV is UTF-8");
  }
}

}  // namespace logmill::fuzz

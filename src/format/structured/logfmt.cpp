#include "format/structured/logfmt.h"

#include "format/app/header_scanner.h"
#include "format/format.h"
#include "format/multiline.h"
#include "format/structured/common_fields.h"
#include "format/structured/mixed_records.h"

namespace logmill {
namespace {

struct WordCounts {
  std::size_t pairs = 0;
  std::size_t bareKeys = 0;
};

// Counts the pairs and bare keys of a line. Both counts are 0 if the line does not parse.
WordCounts wordsIn(std::string_view line) {
  thread_local LogfmtSyntax syntax;
  NoCollector nothing;
  Arena unused;
  return !contains(line, "=") || syntax.read(line, nothing, unused) ? WordCounts()
                                                                    : WordCounts{syntax.pairs, syntax.bareKeys};
}

// A line with one pair counts for less, since it could be a cell of a table. Sentences and indented lines may hold a
// few pairs too, so such lines count only if most lines fit.
Probe probeLogfmt(const Sample& sample, const FormatOptions& options) {
  Probe probe;
  std::size_t mixed = 0;
  for (const std::string_view line : sample.lines) {
    const auto [pairs, bareKeys] = contains(line, "\t") || options.saysTable() ? WordCounts() : wordsIn(line);
    if (pairs > 0 && bareKeys == 0 && !isIndented(line)) {
      ++probe.lines;
      probe.confidence += pairs > 1 ? Evidence::kSure : Evidence::kLikely;
    } else if (pairs > 0 && (bareKeys == 0 || pairs >= std::max<std::size_t>(bareKeys, 2)) &&
               LogfmtSyntax::mayBeRecord(line)) {
      ++mixed;
    }
  }
  if (2 * (probe.lines + mixed) > sample.lines.size()) {
    probe.lines += mixed;
    probe.confidence += mixed * (Evidence::kRow + 1);
  }
  return withNames<LogfmtSyntax>(withOtherRecords(probe, sample), sample, R"([-.\w]+=)");
}

}  // namespace

bool LogfmtSyntax::isMostlyPairs(std::string_view line) {
  thread_local HeaderScanner headers;
  if (trim(line).starts_with('{') || headers.kindOf(line) != LineKind::kText) return false;
  const WordCounts words = wordsIn(line);
  return words.pairs > 0 && words.pairs >= words.bareKeys;
}

const Format kLogfmtFormat{
    .probe = probeLogfmt, .schema = logSchema, .parser = mixedParser<LogfmtSyntax>, .multiline = makeMixedMultiline};

}  // namespace logmill

#include "format/record_search.h"

#include <algorithm>

#include "base/limits.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "format/multiline_framer.h"

namespace logmill {

RecordSearch::Range RecordSearch::takeRange(std::string_view& records, bool startsAtOnce) const {
  Range range;
  const std::size_t first = startsAtOnce ? 0 : search_.find(records, range.linesPassed);
  if (first == kNotFound) {
    range.linesPassed += records.empty() || records.ends_with('\n') ? 0 : 1;
    records = "";
    return range;
  }
  const std::size_t start = multiline_ != nullptr
                                ? lastSureCut(*multiline_, records.substr(0, endOfLineAt(records, first)))
                                : records.substr(0, first).rfind('\n') + 1;
  range.linesPassed -= static_cast<std::uint64_t>(std::count(&records[start], &records[first], '\n'));

  // A range has a cost of its own, so candidates that are near each other share one. That cost is far higher where the
  // records of several sources are interleaved. The longer a run of candidates goes on, the less often it is checked.
  const std::size_t gap = multiline_ != nullptr && multiline_->reach() > 0 ? 64 * kKiB : 2 * kKiB;
  std::size_t last = first;
  for (std::size_t step = gap; last + 1 < records.size() && search_.finds(records.substr(last + 1, gap));
       step += step / 2)
    last += step;
  const std::size_t end = sureCutAfter(multiline_, records, last);
  range.lines = records.substr(start, end - start);
  records.remove_prefix(end);
  return range;
}

// A crash takes its time from the header above it.
bool RecordSearch::isUnderCandidate(const Batch& batch, std::size_t row) const {
  return multiline_ != nullptr && !batch.headersAbove[row].empty() && search_.finds(batch.headersAbove[row]);
}

void RecordSearch::keepCandidates(Batch& batch, std::size_t step) const {
  Selection candidates;
  candidates.selectAll(batch.size);
  search_.narrow(batch.lines, candidates);
  PerRow<bool> holdsText{};
  for (const Row row : candidates) holdsText[row] = true;
  std::uint16_t others = 0;
  for (std::size_t row = 0; row < batch.size; ++row) {
    const bool isKept = holdsText[row] || isUnderCandidate(batch, row);
    batch.verdicts[row] = isKept ? batch.verdicts[row] : Verdict::kFiltered;
    others += isKept ? 0 : 1;
  }
  batch.filteredByStep[step] += others;
  batch.keepUsed();
}

}  // namespace logmill

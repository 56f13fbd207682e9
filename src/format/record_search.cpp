#include "format/record_search.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text/text.h"
#include "simd/text_search.h"

namespace logmill {
namespace {

class LiteralRecordSearch final : public RecordSearch {
 public:
  LiteralRecordSearch(Clause literals, MultilineRules* multiline)
      : search_(std::move(literals)), multiline_(multiline) {}

  Range takeRange(std::string_view& records, bool startsAtOnce) const override {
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

    // A range has a cost of its own, so candidates that are near each other share one. That cost is far higher where
    // records of several sources are interleaved. The longer a run of candidates is, the less often it is checked.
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

  // A crash takes its time from the header above it, so it is a candidate if that header is one.
  void narrow(const Batch& batch, Selection& rows) override {
    Selection found = rows;
    search_.narrow(batch.lines, found);
    PerRow<bool> holdsText{};
    for (const Row row : found) holdsText[row] = true;
    rows.narrow([&](Row row) {
      return holdsText[row] ||
             (multiline_ != nullptr && !batch.headersAbove[row].empty() && search_.finds(batch.headersAbove[row]));
    });
  }

 private:
  LiteralSearch search_;
  MultilineRules* multiline_;
};

}  // namespace

std::unique_ptr<RecordSearch> searchForLiterals(Clause literals, MultilineRules* multiline) {
  return std::make_unique<LiteralRecordSearch>(std::move(literals), multiline);
}

}  // namespace logmill

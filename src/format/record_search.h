// Finds the records that may hold one of a few literals, without parsing any. Such a record is called a candidate.
// Whether a record is one depends only on its own text and the header above it, and not on how a file is cut.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/batch.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "pattern/matcher.h"
#include "simd/text_search.h"

namespace logmill {

class RecordSearch {
 public:
  // Whole records, some of which are candidates.
  struct Range {
    std::uint64_t linesPassed = 0;  // The number of lines just before these, none of which is part of a candidate.
    std::string_view lines;
  };

  // `multiline` may be null, and must otherwise outlive the search.
  RecordSearch(Clause literals, MultilineRules* multiline) : search_(std::move(literals)), multiline_(multiline) {}

  // Removes the next range from `records`, which are padded whole lines. The range is empty if no candidate is left.
  // With `startsAtOnce` it begins at the first line, as it must if that line depends on an earlier chunk.
  Range takeRange(std::string_view& records, bool startsAtOnce) const;

  // Leaves only the candidates selected, and counts all other rows as filtered at that step.
  void keepCandidates(Batch& batch, std::size_t step) const;
  [[nodiscard]] bool isCandidate(const Batch& batch, std::size_t row) const {
    return search_.finds(batch.lines[row]) || isUnderCandidate(batch, row);
  }

 private:
  [[nodiscard]] bool isUnderCandidate(const Batch& batch, std::size_t row) const;

  LiteralSearch search_;
  MultilineRules* multiline_;
};

}  // namespace logmill

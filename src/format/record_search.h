// Finds the records that may pass a filter, without parsing any. Such a record is called a candidate. Whether a record
// is one depends only on its own text and the header above it, and not on how a file is cut.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "base/batch.h"
#include "base/rows.h"
#include "format/multiline.h"
#include "pattern/matcher.h"

namespace logmill {

class RecordSearch {
 public:
  // Whole records, some of which are candidates.
  struct Range {
    std::uint64_t linesPassed = 0;  // The number of lines just before these, none of which is part of a candidate.
    std::string_view lines;
  };

  virtual ~RecordSearch() = default;

  // Removes the next range from `records`, which are padded whole lines. The range is empty if no candidate is left.
  // With `startsAtOnce` it begins at the first line, as it must if that line depends on an earlier chunk.
  virtual Range takeRange(std::string_view& records, bool /*startsAtOnce*/) const {
    return {0, std::exchange(records, "")};
  }

  // Keeps the rows that are candidates.
  virtual void narrow(const Batch& batch, Selection& rows) = 0;
};

// Returns a search for the records that may hold one of the literals. `multiline` may be null, and must otherwise
// outlive the search.
std::unique_ptr<RecordSearch> searchForLiterals(Clause literals, MultilineRules* multiline);

}  // namespace logmill

// The workers' part of a Project stage: it filters the records of each chunk, and renders those that may be printed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/limits.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "plan/plan.h"
#include "result/records/projection.h"

namespace logmill {

// What a worker has rendered from one chunk.
struct alignas(kPadding) RenderedChunk {
  struct Record {
    enum class Kind : std::uint8_t {
      kMatch,
      kOther,  // It does not pass the filter, but may be in the context of a record that does.
      kGap,    // It has no text, and stands for records that are too far from every match.
    };

    std::size_t end = 0;  // Where its text ends in `bytes`.
    Kind kind = Kind::kMatch;
    std::string sortKey{};  // In a timeline it is empty if no record of the chunk, up to this one, has a time.
  };

  std::string bytes;
  std::vector<Record> records;  // Left empty if all the bytes are simply printed.
  std::string lastSortKey;      // In a timeline, that of the last record with a time, whether or not it matches.
};

// All arguments must outlive the operator.
std::unique_ptr<Operator> makeRecordRenderer(const FilterStage& filter, const RecordLayout& layout,
                                             RecordBinder& binder, RenderedChunk& rendered);

}  // namespace logmill

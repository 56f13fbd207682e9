// From a chunk of whole lines to batches of records.
#pragma once

#include <span>
#include <string_view>

#include "base/batch.h"

namespace logmill {

// A line without the CRs at its end, or the NULs and byte-order mark that joining files can leave at its start.
std::string_view withoutDebris(std::string_view line);

class RecordSplitter {
 public:
  // `joins` are the records that span lines, as offset and size.
  RecordSplitter(std::string_view lines, std::span<const std::pair<std::size_t, std::size_t>> joins)
      : start_(lines.data()), rest_(lines), joins_(joins) {}

  // Fills the batch's lines, and puts in play those that are neither blank nor too long. False at the end.
  bool next(Batch& batch);

  // Of a record in the last batch, from 0.
  [[nodiscard]] std::uint64_t lineOf(Row row) const { return firstLine_ + (joined_ ? lineOffsets_[row] : row); }
  // In all batches so far, the further lines of joined records among them.
  [[nodiscard]] std::uint64_t lineCount() const { return lineCount_; }

 private:
  std::size_t splitWithJoins(Column& records);

  const char* start_;
  std::string_view rest_;
  std::span<const std::pair<std::size_t, std::size_t>> joins_;
  std::uint64_t firstLine_ = 0;
  std::uint64_t lineCount_ = 0;
  bool joined_ = false;
  PerRow<std::uint32_t> lineOffsets_;
};

}  // namespace logmill

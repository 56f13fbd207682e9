// From a chunk of whole lines to batches of records.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/batch.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/record_assembler.h"

namespace logmill {

class RecordSplitter {
 public:
  // The folding may be null, and must outlive it otherwise. `joins` and `context` are those of the lines' frame.
  RecordSplitter(std::string_view lines, std::span<const Join> joins, MultilineRules* multiline,
                 std::string_view context = "");
  RecordSplitter(const RecordSplitter&) = delete;
  RecordSplitter& operator=(const RecordSplitter&) = delete;
  ~RecordSplitter() = default;

  // Fills the batch's lines, and puts in play those that are neither blank nor too long. False at the end.
  bool next(Batch& batch);

  // Of a record in the last batch, from 0.
  [[nodiscard]] std::uint64_t lineOf(Row row) const { return spansLines_ ? firstLines_[row] : firstLine_ + row; }
  // After the last batch: all the lines, with the further lines of records among them.
  [[nodiscard]] std::uint64_t lineCount() const { return lineCount_; }

 private:
  std::size_t splitAtJoins(Texts& records);
  std::size_t splitAndFold(Batch& batch);

  const char* start_;
  std::string_view rest_;
  std::span<const Join> joins_;
  std::uint64_t firstLine_ = 0;
  std::uint64_t lineCount_ = 0;
  bool spansLines_ = false;
  PerRow<std::uint32_t> firstLines_;

  std::string context_;
  std::optional<RecordAssembler> assembler_;  // if there is a folding
  std::size_t contextLines_ = 0;
  std::size_t nextRecord_ = 0;
};

}  // namespace logmill

// Splits a chunk of whole lines into batches of records.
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
  // `multiline` may be null, and must otherwise outlive the splitter. `joins` and `context` come from the lines' frame.
  RecordSplitter(std::string_view lines, std::span<const Join> joins, MultilineRules* multiline,
                 std::string_view context = "");
  RecordSplitter(const RecordSplitter&) = delete;
  RecordSplitter& operator=(const RecordSplitter&) = delete;
  ~RecordSplitter() = default;

  // Fills the batch's lines and their offsets, which count from the splitter's first line, and selects those that are
  // neither blank nor too long. Returns false at the end.
  bool next(Batch& batch);

  [[nodiscard]] bool spansLines() const { return spansLines_; }
  // After the last batch, returns the number of lines, counting every line of a multiline record.
  [[nodiscard]] std::uint64_t lineCount() const { return lineCount_; }

 private:
  std::size_t splitAtJoins(Batch& batch);
  std::size_t splitAndAssemble(Batch& batch);

  const char* start_;
  std::string_view rest_;
  std::span<const Join> joins_;
  std::uint64_t lineCount_ = 0;
  bool spansLines_ = false;

  std::string context_;
  std::optional<RecordAssembler> assembler_;  // Set if there are multiline rules.
  std::size_t contextLines_ = 0;
  std::size_t nextRecord_ = 0;
};

}  // namespace logmill

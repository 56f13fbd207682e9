// Gathers what the index keeps about a chunk, from the values that a pipeline computes as it processes the chunk.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/counters.h"
#include "base/rows.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "index/block_summary.h"
#include "index/index.h"
#include "index/value_test.h"

namespace logmill {

class BlockSummarizer {
 public:
  explicit BlockSummarizer(RecordBinder& binder) : binder_(binder) {}

  // Call this once, after the query has been bound and before the binder starts. The tests must outlive the summarizer.
  void bind(std::span<const ValueTest> tests);
  // Returns the numbers of the tests whose subjects are pieces of a record's text, and so depend on nothing else.
  [[nodiscard]] std::vector<std::size_t> boundTests() const;

  // Begins a chunk of that file. Outside a chunk, the next two methods do nothing.
  void begin(FileIndex& index);
  // Call this for each batch, with all of its records.
  void hashValues(Rows records);
  // Call this for a batch whose times the query does not read.
  void readTimes(Rows records);
  // Ends the chunk, and returns its summary without `end` and `preambleLines`.
  BlockSummary end(const Counters& counters, const std::vector<DroppedLine>& firstDrops);

 private:
  struct Subject {
    const ValueTest* test;
    Node* texts;  // Null if the test can have no Bloom filter.
    std::vector<std::uint64_t> hashes{};
  };

  void noteTimes(Rows rows, const Column& times);

  RecordBinder& binder_;
  std::vector<Subject> subjects_;
  FileIndex* index_ = nullptr;
  BlockSummary block_;
  std::uint64_t goodTimes_ = 0;
  bool hasBadTime_ = false;
  std::uint64_t earlierRowsOfTotals_ = 0;
};

}  // namespace logmill

// A batch is up to kBatchRows records that go through parsing, filtering and aggregation together. A row is one record
// of a batch. The string views in a batch are valid until the next batch is read.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "base/counters.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/text.h"

namespace logmill {

// The file that a batch comes from.
struct Origin {
  std::string_view name = kEmpty;
  std::int64_t modifiedSeconds = 0;
};

// The verdict on each row of a batch so far. A row that is found to be bad may stay in `rows`, because a later filter
// may still reject it, or a reason for dropping it that takes precedence may turn up.
struct RowStates {
  PerRow<Verdict> verdicts;
  Selection rows;  // The rows that are still being processed.

  // These three feed Counters::byStep: the current step, the step that dropped each row, and the rows filtered out.
  std::uint8_t step = 0;
  PerRow<std::uint8_t> dropSteps;
  std::array<std::uint16_t, kFilterSteps> filteredByStep;

  void reset(std::size_t size) {
    verdicts.fill(Verdict::kUsed);
    rows.selectAll(size);
    step = 0;
    dropSteps.fill(0);
    filteredByStep.fill(0);
  }

  void nextStep() { step += step + 1U < kFilterSteps ? 1 : 0; }

  void drop(Row row, Verdict reason) {
    if (verdicts[row] == Verdict::kUsed) dropSteps[row] = step;
    verdicts[row] = std::min(verdicts[row], reason);
  }

  // Removes from `rows` every row whose verdict is no longer kUsed.
  void keepUsed() {
    rows.narrow([this](Row row) { return verdicts[row] == Verdict::kUsed; });
  }
};

struct Batch : RowStates {
  std::size_t size = 0;
  Texts lines;
  // Where the records lie in the input. A record starts at the line `firstLine + lineOffsets[row]` of its chunk.
  std::size_t fileNumber = 0;
  std::uint64_t chunkNumber = 0;
  std::uint64_t firstLine = 0;
  PerRow<std::uint32_t> lineOffsets;
  // With multiline rules, a record that has no header of its own gets the last header line of its source here, if any.
  Texts headersAbove;
  // `startsSurely` is set only with multiline rules. It is true if the record's first line is a header, whatever line
  // comes before it.
  PerRow<bool> startsSurely{};
  bool mayHaveBanner = true;  // False if no line starts like the `==> FILE <==` banner of `tail`.
  PerRow<bool> hasEnvelope;   // Set only if the file format has envelopes.
  std::string_view upcoming;  // Roughly the next batch's text, which a parser may prefetch.
  Origin origin;
  Arena scratch;  // Holds the values that are not a substring of their line.
};

// Prefetches the next batch's text, a few cache lines for each row that a parser handles. Splitting lines is limited by
// memory and parsing is not, so this lets the two overlap.
class ReadAhead {
 public:
  explicit ReadAhead(const Batch& batch)
      : next_(batch.upcoming.data()), lines_((batch.upcoming.size() + kBatchRows * kLine - 1) / (kBatchRows * kLine)) {}

  void step() {
    for (std::size_t line = 0; line < lines_; ++line, next_ += kLine) __builtin_prefetch(next_, 0, 2);
  }

 private:
  static constexpr std::size_t kLine = 64;

  const char* next_;
  std::size_t lines_;
};

}  // namespace logmill

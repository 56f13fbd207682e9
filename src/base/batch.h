// A batch of records on its way through the engine. Its views last until the next batch is read.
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

// What is known of the file that a batch comes from.
struct Origin {
  std::string_view name = kEmpty;
  std::int64_t modifiedSeconds = 0;
};

// What has become of a batch's rows so far. A row that is found bad may stay in play, since a filter may still take
// it, or an earlier reason may apply.
struct RowStates {
  PerRow<Verdict> verdicts;
  Selection rows;  // those still in play

  // For Counters::byStep.
  std::uint8_t step = 0;
  PerRow<std::uint8_t> dropSteps;
  std::array<std::uint16_t, kSteps> filteredByStep;

  void reset(std::size_t size) {
    verdicts.fill(Verdict::kUsed);
    rows.selectAll(size);
    step = 0;
    dropSteps.fill(0);
    filteredByStep.fill(0);
  }

  void nextStep() { step += step + 1U < kSteps ? 1 : 0; }

  void drop(Row row, Verdict reason) {
    if (verdicts[row] == Verdict::kUsed) dropSteps[row] = step;
    verdicts[row] = std::min(verdicts[row], reason);
  }

  // Takes out of play the rows that have been given another verdict.
  void keepUsed() {
    rows.narrow([this](Row row) { return verdicts[row] == Verdict::kUsed; });
  }
};

struct Batch : RowStates {
  std::size_t size = 0;
  Texts lines;
  // Where records span lines, one with no header of its own has here the last header line of its source, if any.
  Texts headersAbove;
  // Filled only where records may span lines: the folding took the first line for a header, whatever stood above it.
  PerRow<bool> startsSurely{};
  bool mayHaveBanner = true;  // if not, no line starts as the banners of `tail` do
  PerRow<bool> hasEnvelope;   // filled only where the reading has envelopes
  std::string_view upcoming;  // about the next batch's text, which a parser may prefetch
  Origin origin;
  Arena scratch;  // values that are not a part of their line
};

// Splitting lines only waits for memory, and parsing them does not use it. So a parser asks, a few cache lines for
// each row, for the text of the next batch.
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

// A block is a run of a file's lines that can be read without those before it. Its summary holds all that a run needs
// in order to count those lines without reading them, provided that none of its records can pass the run's filter.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/counters.h"
#include "value/decimal.h"

namespace logmill {

struct BlockSummary {
  // A line is dropped for one of the first reasons before any filter has seen it, and so whatever the filters are.
  static constexpr std::size_t kEarlyReasons = indexOf(Verdict::kBlankField) + 1;

  std::uint64_t end = 0;  // The offset in the file's text at which the block ends.
  std::uint64_t lines = 0;
  std::uint64_t preambleLines = 0;  // Those of `lines` that stand above the file's first record.
  std::uint64_t records = 0;        // The records that reach the filters.
  std::uint64_t unextracted = 0;    // The records that --extract does not match.
  std::array<std::uint64_t, kEarlyReasons> dropped{};
  std::vector<DroppedLine> firstDrops{};  // The first for each reason, without its text.

  // The range of the records' times, in seconds. It is empty if there are no records.
  Decimal earliest = kLargestDecimal;
  Decimal latest = -kLargestDecimal;
  bool hasAssumedYear = false;

  bool mustBeRead = false;  // The members above do not account for all of the block.

  // Makes the range of times so wide that the block overlaps every window.
  void forgetTimes();
  [[nodiscard]] bool knowsTimes() const { return earliest > -kLargestDecimal; }
  [[nodiscard]] std::uint64_t droppedLines() const;

  // Extends the block by the one that follows it.
  void append(const BlockSummary& later);

  // Returns the counts of a run in which every record of the block is filtered. `bytes` is left at 0.
  [[nodiscard]] Counters counters() const;

  void encode(std::string& out) const;
  // Throws DamagedBytes.
  static BlockSummary decode(ByteReader& reader);
};

}  // namespace logmill

// A histogram of record times with a fixed, small number of bins.
//
// The bin width is the smallest power of two seconds with which the bins reach from the first time to the last, and
// each bin starts at a multiple of that width. So a wider bin is always a union of narrower ones, and the counts do not
// depend on the order of adding or merging.
#pragma once

#include <array>
#include <cstdint>

#include "base/bytes.h"
#include "value/column.h"

namespace logmill {

// A Trend whose bytes are all zero holds no records.
struct Trend {
  static constexpr std::size_t kBins = 10;

  std::int64_t first;  // The earliest time, in seconds since 1970.
  std::int64_t last;
  std::uint32_t shift;  // A bin is 2^shift seconds wide.
  std::uint32_t isUsed;
  std::array<std::uint32_t, kBins> counts;  // Each count saturates at UINT32_MAX.

  // Returns the trend that is the finished value of an aggregate.
  static Trend in(const Value& value) { return value.tag == Tag::kText ? load<Trend>(value.text.data()) : Trend{}; }

  void add(std::int64_t second) {
    if (isUsed == 0 || second < first || second > last) stretchOver(second, second);
    std::uint32_t& count = counts[static_cast<std::size_t>((second >> shift) - (first >> shift))];
    count += count < UINT32_MAX ? 1 : 0;
  }

  void merge(Trend other);
  void stretchOver(std::int64_t from, std::int64_t to);

  [[nodiscard]] std::size_t binsInUse() const {
    return isUsed == 0 ? 0 : static_cast<std::size_t>((last >> shift) - (first >> shift)) + 1;
  }
};

}  // namespace logmill

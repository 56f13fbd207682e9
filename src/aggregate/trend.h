// A histogram of record times with a fixed, small number of bins.
//
// The bin width is the smallest power of two seconds with which the bins reach from the first time to the last, and
// each bin starts at a multiple of that width. So a wider bin is always a union of narrower ones, and the counts do not
// depend on the order of adding or merging.
#pragma once

#include <algorithm>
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

  void merge(Trend other) {
    if (other.isUsed == 0) return;
    stretchOver(other.first, other.last);
    other.stretchOver(first, last);
    for (std::size_t bin = 0; bin < kBins; ++bin) addSaturating(counts.at(bin), other.counts.at(bin));
  }

  // Widens the bins, if necessary, until they also cover the seconds from `from` to `to`.
  void stretchOver(std::int64_t from, std::int64_t to) {
    const Trend before = *this;
    first = isUsed != 0 ? std::min(first, from) : from;
    last = isUsed != 0 ? std::max(last, to) : to;
    isUsed = 1;
    while (binsInUse() > kBins) ++shift;
    if (shift == before.shift && first >> shift == before.first >> shift) return;
    counts = {};
    for (std::size_t bin = 0; bin < before.binsInUse(); ++bin) {
      const std::int64_t widerBin =
          ((before.first >> before.shift) + static_cast<std::int64_t>(bin)) >> (shift - before.shift);
      addSaturating(counts.at(static_cast<std::size_t>(widerBin - (first >> shift))), before.counts.at(bin));
    }
  }

  [[nodiscard]] std::size_t binsInUse() const {
    return isUsed == 0 ? 0 : static_cast<std::size_t>((last >> shift) - (first >> shift)) + 1;
  }

 private:
  static void addSaturating(std::uint32_t& count, std::uint32_t more) { count += std::min(more, UINT32_MAX - count); }
};

}  // namespace logmill

#include "aggregate/trend.h"

#include <algorithm>

namespace logmill {
namespace {

void addUpTo(std::uint32_t& count, std::uint32_t more) { count += std::min(more, UINT32_MAX - count); }

}  // namespace

void Trend::stretchOver(std::int64_t from, std::int64_t to) {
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
    addUpTo(counts.at(static_cast<std::size_t>(widerBin - (first >> shift))), before.counts.at(bin));
  }
}

void Trend::merge(Trend other) {
  if (other.isUsed == 0) return;
  stretchOver(other.first, other.last);
  other.stretchOver(first, last);
  for (std::size_t bin = 0; bin < kBins; ++bin) addUpTo(counts.at(bin), other.counts.at(bin));
}

}  // namespace logmill

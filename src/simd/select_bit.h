// Finds a set bit by its rank, for CPUs that have no fast instruction for it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/text/byte_tests.h"

namespace logmill {

#if defined(__x86_64__)
// AMD's first two Zen generations have the instruction pdep, but take up to hundreds of cycles for it.
inline const bool kHasSlowDeposit = (__builtin_cpu_init(), __builtin_cpu_is("amdfam17h") != 0);
#endif

// kBitsInByte[byte][rank] is the index of that byte's set bit which has `rank` set bits below it.
inline constexpr auto kBitsInByte = [] {
  std::array<std::array<std::uint8_t, 8>, 256> bits{};
  for (unsigned byte = 0; byte < bits.size(); ++byte) {
    for (unsigned rest = byte, rank = 0; rest != 0; rest &= rest - 1)
      bits[byte][rank++] = static_cast<std::uint8_t>(std::countr_zero(rest));
  }
  return bits;
}();

// Returns the index of the set bit that has `rank` set bits below it. There must be such a bit.
[[gnu::always_inline]] inline std::uint32_t selectBit(std::uint64_t word, std::uint32_t rank) {
  std::uint64_t counts = word - (word >> 1 & 0x55 * kEachByte);
  counts = (counts & 0x33 * kEachByte) + (counts >> 2 & 0x33 * kEachByte);
  // Each byte now gets the number of set bits up to its end. The bit is in the first byte whose number exceeds `rank`.
  counts = ((counts + (counts >> 4)) & 0x0f * kEachByte) * kEachByte;
  const auto start =
      static_cast<std::uint32_t>(std::countr_zero((counts + (0x7f - rank) * kEachByte) & 0x80 * kEachByte)) - 7;
  return start + kBitsInByte[word >> start & 0xff][rank - (counts << 8 >> start & 0xff)];
}

}  // namespace logmill

// Compares 16 bytes at once with a template in which some bytes are fixed and others, such as digits, may vary.
#pragma once

#include <bit>
#include <cstdint>

#include "base/bytes.h"

namespace logmill {

// The values that each byte may have: from `least` to `least + width`.
struct ByteRanges {
  static constexpr std::size_t kBytes = 16;
  using Vector = std::uint8_t __attribute__((vector_size(kBytes)));
  static constexpr Vector kOffsets = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

  Vector least{};
  Vector width{};

  // Returns a vector that is not zero wherever a byte is out of its range. Several can be joined with `|`.
  [[nodiscard]] Vector misfitsIn(const char* bytes) const { return load<Vector>(bytes) - least > width; }

  static bool isZero(Vector misfits) {
    using Halves = std::uint64_t __attribute__((vector_size(kBytes)));
    const auto halves = std::bit_cast<Halves>(misfits);
    return (halves[0] | halves[1]) == 0;
  }
};

}  // namespace logmill

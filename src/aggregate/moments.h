// The state of stddev(): the count, the sum and the sum of squares of some numbers. The sums are exact, so the result
// does not depend on the order of the numbers, and loses nothing if they are large and close together.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "value/decimal.h"

namespace logmill {

// All zeros stand for no numbers. Stored results hold these bytes.
struct Moments {
  // Each sum is an integer in 64-bit words, the lowest first, with room for any count of Decimals.
  std::uint64_t count;
  std::array<std::uint64_t, 3> positives;
  std::array<std::uint64_t, 3> negatives;  // Without their sign.
  std::array<std::uint64_t, 5> squares;

  void add(Decimal number);
  void merge(const Moments& other);
  // Returns that of a sample, rounded to six places, or nothing if it is too large. It needs two numbers or more.
  [[nodiscard]] std::optional<Decimal> standardDeviation() const;
};

}  // namespace logmill

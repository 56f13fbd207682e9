// Exact numbers: 128-bit fixed point with nine decimal places.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"

namespace logmill {

// A number as a count of billionths, so 1.5 is 1'500'000'000. Addition and comparison are those of integers, so a sum
// is exact and does not depend on the order of its terms.
using Decimal = Int128;

inline constexpr int kDecimalPlaces = 9;
inline constexpr std::int64_t kDecimalOne = 1'000'000'000;
inline constexpr Decimal kLargestDecimal = static_cast<Decimal>(~Uint128{0} >> 1);

constexpr Decimal wholeDecimal(std::int64_t value) { return Decimal{value} * kDecimalOne; }

// Returns the whole part of a count. Most counts fit 64 bits even in billionths, where division is far faster.
constexpr std::uint64_t wholeCountOf(Decimal count) {
  return static_cast<std::uint64_t>(count >> 64 == 0 ? static_cast<std::uint64_t>(count) / kDecimalOne
                                                     : count / kDecimalOne);
}

// Returns the quotient, rounded half away from zero. The divisor must be positive.
Int128 divideRounding(Int128 dividend, Int128 divisor);

// Returns value * factor / divisor, rounded once in the same way, or nullopt on overflow. The divisor must not be 0.
std::optional<Int128> scaleRounding(Int128 value, Int128 factor, Int128 divisor);

// These return nullopt on overflow. A negative `places` rounds to tens, hundreds and so on.
std::optional<Decimal> sumOf(Decimal a, Decimal b);
std::optional<Decimal> differenceOf(Decimal a, Decimal b);
std::optional<Decimal> productOf(Decimal a, Decimal b);
std::optional<Decimal> quotientOf(Decimal dividend, Decimal divisor);
std::optional<Decimal> roundedTo(Decimal value, int places);

// These write plain digits, with no exponent and no trailing zeros.
void appendDecimal(std::string& out, Decimal value);
std::string decimalText(Decimal value);

inline double toDouble(Decimal value) { return static_cast<double>(value) / kDecimalOne; }

}  // namespace logmill

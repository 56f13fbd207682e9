#include "value/decimal.h"

#include <array>
#include <cassert>

namespace logmill {
namespace {

Uint128 magnitude(Int128 value) { return value < 0 ? -static_cast<Uint128>(value) : static_cast<Uint128>(value); }

bool fitsWord(Int128 value) { return value == static_cast<std::int64_t>(value) && value != INT64_MIN; }

// Long multiplication that keeps the product as a quotient and a remainder, so that it needs no wider type.
std::optional<Uint128> scaleMagnitudes(Uint128 value, Uint128 factor, Uint128 divisor) {
  Uint128 quotient = 0;
  Uint128 remainder = 0;
  bool isTooLarge = false;
  const auto add = [&](Uint128 whole, Uint128 rest) {
    remainder += rest;
    const bool carries = remainder >= divisor;
    if (carries) remainder -= divisor;
    isTooLarge |= __builtin_add_overflow(quotient, whole + (carries ? 1 : 0), &quotient) || quotient >> 127 != 0;
  };
  for (int bit = 127; bit >= 0; --bit) {
    add(quotient, remainder);
    if ((factor >> bit & 1) != 0) add(value / divisor, value % divisor);
  }
  add(0, divisor / 2);
  return isTooLarge ? std::nullopt : std::optional(quotient);
}

template <typename Unsigned>
void appendMagnitude(std::string& out, Unsigned value) {
  std::array<char, 48> digits;
  char* const end = digits.data() + digits.size();
  char* at = end;
  if (auto fraction = static_cast<std::uint32_t>(value % kDecimalOne); fraction != 0) {
    for (int place = 0; place < kDecimalPlaces; ++place, fraction /= 10) {
      if (at != end || fraction % 10 != 0) *--at = static_cast<char>('0' + fraction % 10);
    }
    *--at = '.';
  }
  value /= kDecimalOne;
  do {
    *--at = static_cast<char>('0' + value % 10);
    value /= 10;
  } while (value != 0);
  out.append(at, static_cast<std::size_t>(end - at));
}

}  // namespace

Int128 divideRounding(Int128 dividend, Int128 divisor) {
  const Int128 quotient = dividend / divisor;
  if (2 * magnitude(dividend % divisor) < static_cast<Uint128>(divisor)) return quotient;
  return dividend < 0 ? quotient - 1 : quotient + 1;
}

std::optional<Int128> scaleRounding(Int128 value, Int128 factor, Int128 divisor) {
  assert(divisor != 0);
  if (Int128 product = 0; divisor > 0 && !__builtin_mul_overflow(value, factor, &product))
    return divideRounding(product, divisor);
  const std::optional<Uint128> size = scaleMagnitudes(magnitude(value), magnitude(factor), magnitude(divisor));
  if (!size) return std::nullopt;
  return ((value < 0) != (factor < 0)) != (divisor < 0) ? -static_cast<Int128>(*size) : static_cast<Int128>(*size);
}

std::optional<Decimal> sumOf(Decimal a, Decimal b) {
  return __builtin_add_overflow(a, b, &a) ? std::nullopt : std::optional(a);
}

std::optional<Decimal> differenceOf(Decimal a, Decimal b) {
  return __builtin_sub_overflow(a, b, &a) ? std::nullopt : std::optional(a);
}

// Most factors and divisors are small whole numbers, which need no 128-bit division.
std::optional<Decimal> productOf(Decimal a, Decimal b) {
  const auto small = static_cast<std::int64_t>(b);
  if (fitsWord(a) && fitsWord(b) && small % kDecimalOne == 0) return a * (small / kDecimalOne);
  return scaleRounding(a, b, kDecimalOne);
}

std::optional<Decimal> quotientOf(Decimal dividend, Decimal divisor) {
  const auto small = static_cast<std::int64_t>(divisor);
  if (!fitsWord(dividend) || !fitsWord(divisor) || small % kDecimalOne != 0)
    return scaleRounding(dividend, kDecimalOne, divisor);
  const auto whole = static_cast<std::uint64_t>(std::abs(small)) / kDecimalOne;
  const Decimal size = (static_cast<std::uint64_t>(magnitude(dividend)) + whole / 2) / whole;
  return (dividend < 0) != (small < 0) ? -size : size;
}

std::optional<Decimal> roundedTo(Decimal value, int places) {
  Int128 step = 1;
  for (; places < kDecimalPlaces; ++places) step *= 10;
  return __builtin_mul_overflow(divideRounding(value, step), step, &value) ? std::nullopt : std::optional(value);
}

void appendDecimal(std::string& out, Decimal value) {
  if (value < 0) out += '-';
  const Uint128 size = magnitude(value);
  if (size >> 64 == 0) {
    appendMagnitude(out, static_cast<std::uint64_t>(size));  // 64-bit division is far cheaper.
  } else {
    appendMagnitude(out, size);
  }
}

std::string decimalText(Decimal value) {
  std::string text;
  appendDecimal(text, value);
  return text;
}

}  // namespace logmill

#include "aggregate/moments.h"

#include <algorithm>
#include <span>

#include "base/bytes.h"

namespace logmill {
namespace {

using SomeWords = std::span<const std::uint64_t>;
using WideWords = std::array<std::uint64_t, 8>;

void addToWords(std::span<std::uint64_t> words, Uint128 value) {
  for (std::size_t at = 0; value != 0 && at < words.size(); ++at) {
    const bool carries = __builtin_add_overflow(words[at], static_cast<std::uint64_t>(value), &words[at]);
    value = (value >> 64) + (carries ? 1 : 0);
  }
}

// Returns a * b + sum.
WideWords multiplyAdd(SomeWords a, SomeWords b, WideWords sum = {}) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; a[i] != 0 && j < b.size() && i + j < sum.size(); ++j)
      addToWords(std::span(sum).subspan(i + j), Uint128{a[i]} * b[j]);
  }
  return sum;
}

std::array<std::uint64_t, 2> wordsOf(Uint128 value) {
  return {static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 64)};
}

}  // namespace

void Moments::add(Decimal number) {
  const Uint128 size = number < 0 ? -static_cast<Uint128>(number) : static_cast<Uint128>(number);
  const auto [low, high] = wordsOf(size);
  ++count;
  addToWords(number < 0 ? negatives : positives, size);
  addToWords(squares, Uint128{low} * low);
  addToWords(std::span(squares).subspan(1), 2 * Uint128{low} * high);
  addToWords(std::span(squares).subspan(2), Uint128{high} * high);
}

void Moments::merge(const Moments& other) {
  const auto addAll = [](std::span<std::uint64_t> words, SomeWords more) {
    for (std::size_t at = 0; at < more.size(); ++at) addToWords(words.subspan(at), more[at]);
  };
  count += other.count;
  addAll(positives, other.positives);
  addAll(negatives, other.negatives);
  addAll(squares, other.squares);
}

// A deviation d is reached if d^2 * n * (n - 1) + (positives - negatives)^2 <= n * squares. A binary search finds the
// most halves of a millionth that are reached, from which the rounding follows.
std::optional<Decimal> Moments::standardDeviation() const {
  constexpr std::uint64_t kHalfMillionth = kDecimalOne / 2'000'000;
  const WideWords pairs = multiplyAdd(wordsOf(count), wordsOf(count - 1));
  const WideWords squaredSums = multiplyAdd(positives, positives, multiplyAdd(negatives, negatives));
  const WideWords bound =
      multiplyAdd(wordsOf(count), squares, multiplyAdd(positives, negatives, multiplyAdd(positives, negatives)));
  const auto isReached = [&](Uint128 halves) {
    const auto deviation = wordsOf(halves * kHalfMillionth);
    const WideWords needed = multiplyAdd(multiplyAdd(deviation, deviation), std::span(pairs).first(2), squaredSums);
    return !std::lexicographical_compare(bound.rbegin(), bound.rend(), needed.rbegin(), needed.rend());
  };
  constexpr Uint128 kMostHalves = kLargestDecimal / kHalfMillionth - 1;
  Uint128 step = 1;
  while (step < kMostHalves / 256 && isReached(step * 256)) step *= 256;
  Uint128 halves = 0;
  for (step *= 128; step > 0; step /= 2) halves += halves + step <= kMostHalves && isReached(halves + step) ? step : 0;
  return halves < kMostHalves ? std::optional<Decimal>((halves + 1) / 2 * 2 * kHalfMillionth) : std::nullopt;
}

}  // namespace logmill

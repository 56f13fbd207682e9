#include "aggregate/aggregate_function.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>
#include <stdexcept>

#include "aggregate/trend.h"
#include "base/error.h"
#include "value/calendar.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {
namespace {

// The table aligns states to 8 bytes only.
typedef Decimal LooseDecimal __attribute__((aligned(8)));  // NOLINT(modernize-use-using): only a typedef can lower it

constexpr std::int64_t kMillionth = kDecimalOne / 1'000'000;

[[noreturn]] void failOverflow() {
  throw Error(ExitCode::kIo, "overflow: a sum is beyond 1.7e29, the largest number that is held exactly");
}

// Returns dividend / divisor, rounded once to six decimal places.
Value ratio(Decimal dividend, std::uint64_t divisor) {
  if (divisor == 0) return {};
  Decimal result = 0;
  if (__builtin_mul_overflow(divideRounding(dividend, Int128{divisor} * kMillionth), kMillionth, &result))
    failOverflow();
  return {Tag::kNumber, result};
}

struct Count {
  std::uint64_t rows;

  void update(Argument /*argument*/, Row /*row*/) { ++rows; }
  void retract(Argument /*argument*/, Row /*row*/) { --rows; }
  void merge(const Count& other) { rows += other.rows; }
  void encode(std::string& out) const { appendVarint(out, rows); }
  void decode(ByteReader& in) { rows = in.varint(); }
  [[nodiscard]] Value finish() const { return {Tag::kNumber, Decimal{rows} * kDecimalOne}; }
};

struct CountIf : Count {
  void update(Argument argument, Row row) { rows += argument->tags[row] == Tag::kTrue ? 1 : 0; }
  void retract(Argument argument, Row row) { rows -= argument->tags[row] == Tag::kTrue ? 1 : 0; }
};

// The total may wrap around and back, depending on the order of the rows. So only the final result can overflow.
struct Sum {
  LooseDecimal total;
  std::uint64_t wraps;  // The net number of wraps, signed in two's complement.

  void add(Decimal value) {
    Decimal result = 0;
    if (__builtin_add_overflow(total, value, &result)) [[unlikely]] {
      wraps += value > 0 ? 1 : -1;
    }
    total = result;
  }
  void update(Argument argument, Row row) { add(argument->numbers[row]); }
  void retract(Argument argument, Row row) { add(-argument->numbers[row]); }
  void merge(const Sum& other) {
    add(other.total);
    wraps += other.wraps;
  }
  void encode(std::string& out) const {
    appendSigned(out, total);
    appendSigned(out, static_cast<std::int64_t>(wraps));
  }
  void decode(ByteReader& in) {
    total = in.signedVarint();
    wraps = static_cast<std::uint64_t>(in.signedVarint());
  }
  [[nodiscard]] Value finish() const {
    if (wraps != 0) failOverflow();
    return {Tag::kNumber, total};
  }
};

// One aggregate divided by a number of rows.
template <typename Dividend>
struct Quotient {
  Dividend dividend;
  Count divisor;

  void update(Argument argument, Row row) {
    dividend.update(argument, row);
    divisor.rows += argument->tags[row] == Tag::kMissing ? 0 : 1;
  }
  void retract(Argument argument, Row row) {
    dividend.retract(argument, row);
    divisor.rows -= argument->tags[row] == Tag::kMissing ? 0 : 1;
  }
  void merge(const Quotient& other) {
    dividend.merge(other.dividend);
    divisor.merge(other.divisor);
  }
  void encode(std::string& out) const {
    dividend.encode(out);
    divisor.encode(out);
  }
  void decode(ByteReader& in) {
    dividend.decode(in);
    divisor.decode(in);
  }
};

struct Pct : Quotient<CountIf> {
  [[nodiscard]] Value finish() const { return ratio(100 * dividend.finish().number, divisor.rows); }
};

struct Avg : Quotient<Sum> {
  [[nodiscard]] Value finish() const { return ratio(dividend.finish().number, divisor.rows); }
};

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

// The state of stddev(): the count, the sum and the sum of squares of the numbers. The sums are exact, so the result
// does not depend on the order of the numbers, and loses nothing if they are large and close together. Stored results
// hold these bytes.
struct Moments {
  // Each sum is an integer in 64-bit words, the lowest first, with room for any count of Decimals.
  std::uint64_t count;
  std::array<std::uint64_t, 3> positives;
  std::array<std::uint64_t, 3> negatives;  // The sum of their absolute values.
  std::array<std::uint64_t, 5> squares;

  void update(Argument argument, Row row) {
    if (argument->tags[row] == Tag::kMissing) return;
    const Decimal number = argument->numbers[row];
    const Uint128 size = number < 0 ? -static_cast<Uint128>(number) : static_cast<Uint128>(number);
    const auto [low, high] = wordsOf(size);
    ++count;
    addToWords(number < 0 ? negatives : positives, size);
    addToWords(squares, Uint128{low} * low);
    addToWords(std::span(squares).subspan(1), 2 * Uint128{low} * high);
    addToWords(std::span(squares).subspan(2), Uint128{high} * high);
  }

  void merge(const Moments& other) {
    const auto addAll = [](std::span<std::uint64_t> words, SomeWords more) {
      for (std::size_t at = 0; at < more.size(); ++at) addToWords(words.subspan(at), more[at]);
    };
    count += other.count;
    addAll(positives, other.positives);
    addAll(negatives, other.negatives);
    addAll(squares, other.squares);
  }

  void encode(std::string& out) const { appendFixed(out, *this); }
  void decode(ByteReader& in) { *this = in.fixed<Moments>(); }

  // Returns the standard deviation of a sample, rounded to six places. It is at least d if
  // d^2 * n * (n - 1) + (positives - negatives)^2 <= n * squares. A binary search finds the largest such d, in halves
  // of a millionth, from which the rounding follows.
  [[nodiscard]] Value finish() const {
    if (count < 2) return {};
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
    for (step *= 128; step > 0; step /= 2)
      halves += halves + step <= kMostHalves && isReached(halves + step) ? step : 0;
    if (halves >= kMostHalves) failOverflow();
    return {Tag::kNumber, static_cast<Decimal>((halves + 1) / 2 * 2 * kHalfMillionth)};
  }
};

template <bool kLargest>
struct Extreme {
  LooseDecimal best;
  Tag tag;

  void offer(Decimal value, Tag offered) {
    if (offered == Tag::kMissing) return;
    if (tag == Tag::kMissing || (kLargest ? value > best : value < best)) best = value;
    tag = std::max(tag, offered);
  }
  void update(Argument argument, Row row) { offer(argument->numbers[row], argument->tags[row]); }
  void merge(const Extreme& other) { offer(other.best, other.tag); }
  void encode(std::string& out) const {
    appendVarint(out, static_cast<std::uint8_t>(tag));
    appendSigned(out, best);
  }
  void decode(ByteReader& in) {
    tag = in.choice(Tag::kTime);
    best = in.signedVarint();
  }
  [[nodiscard]] Value finish() const { return {tag, best}; }
};

struct SetHash : Count {
  void update(Argument argument, Row row) { rows += static_cast<std::uint64_t>(argument->numbers[row]); }
  [[nodiscard]] Value finish() const { return {Tag::kNumber, rows}; }
};

struct TrendOfTimes {
  Trend trend;

  void update(Argument argument, Row row) {
    if (argument->tags[row] == Tag::kTime) trend.add(floorDivide(instantOf(argument->numbers[row]), kMicrosPerSecond));
  }
  void merge(const TrendOfTimes& other) { trend.merge(other.trend); }
  void encode(std::string& out) const {
    appendVarint(out, trend.isUsed);
    if (trend.isUsed == 0) return;
    appendSigned(out, trend.first);
    appendSigned(out, trend.last);
    for (const std::uint32_t count : std::span(trend.counts).first(trend.binsInUse())) appendVarint(out, count);
  }
  void decode(ByteReader& in) {
    trend = {};
    if (!in.choice(true)) return;
    const auto first = static_cast<std::int64_t>(in.signedVarint());
    const auto last = static_cast<std::int64_t>(in.signedVarint());
    if (first > last || !isInCalendar(wholeDecimal(first)) || !isInCalendar(wholeDecimal(last))) throw DamagedBytes();
    trend.stretchOver(first, last);
    for (std::uint32_t& count : std::span(trend.counts).first(trend.binsInUse()))
      count = in.choice<std::uint32_t>(UINT32_MAX);
  }
  [[nodiscard]] Value finish() const { return {Tag::kText, 0, {reinterpret_cast<const char*>(&trend), sizeof trend}}; }
};

// The state of `first` or `last`: the least or greatest pair of (time, text).
template <bool kLatest>
struct Pick {
  HeldText text;
  LooseDecimal time;
  Tag tag;

  // The capacity doubles, so the buffers that a group has abandoned are together smaller than its current one.
  void offer(Decimal when, std::string_view value, Tag offered, Arena& arena) {
    if (offered == Tag::kMissing) return;
    const bool isLater = when != time ? when > time : value > text.view();
    if (tag != Tag::kMissing && isLater != kLatest) return;
    if (value.size() > text.capacity) {
      text.capacity = static_cast<std::uint32_t>(std::bit_ceil(std::max(value.size(), sizeof(std::uint64_t))));
      text.bytes = arena.allocate(text.capacity);
    }
    std::ranges::copy(value, const_cast<char*>(text.bytes));
    text.size = static_cast<std::uint32_t>(value.size());
    time = when;
    tag = offered;
  }
  void update(Argument argument, Row row, Arena& arena) {
    offer(argument->numbers[row], argument->texts[row], argument->tags[row], arena);
  }
  void merge(const Pick& other, Arena& arena) { offer(other.time, other.text.view(), other.tag, arena); }
  void encode(std::string& out) const {
    appendVarint(out, static_cast<std::uint8_t>(tag));
    appendSigned(out, time);
    appendString(out, text.view());
  }
  void decode(ByteReader& in) {
    tag = in.choice(Tag::kText);
    time = in.signedVarint();
    const std::string_view value = in.string();
    text = {value.data(), static_cast<std::uint32_t>(value.size()), 0};
  }
  [[nodiscard]] Value finish() const {
    if (tag == Tag::kMissing) return {};
    const std::optional<Decimal> number = tag == Tag::kNumber ? exactNumber(text.view()) : std::nullopt;
    return number ? Value{Tag::kNumber, *number} : Value{Tag::kText, 0, text.view()};
  }
};

template <typename State>
class FunctionOf final : public AggregateFunction {
 public:
  static_assert(alignof(State) == 8 && std::is_trivial_v<State>);

  [[nodiscard]] std::size_t stateBytes() const override { return sizeof(State); }

  void update(StateColumn<char> states, Rows rows, Argument argument) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if constexpr (kHoldsText) {
        at(states[i]).update(argument, rows[i], *states.arena);
      } else {
        at(states[i]).update(argument, rows[i]);
      }
    }
  }
  void retract(char* state, Row row, Argument argument) const override {
    if constexpr (requires { at(state).retract(argument, row); }) {
      at(state).retract(argument, row);
    } else {
      throw std::logic_error("this aggregate cannot take back a row");
    }
  }
  void merge(StateColumn<char> into, StateColumn<const char> from, std::size_t count) const override {
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (kHoldsText) {
        at(into[i]).merge(at(from[i]), *into.arena);
      } else {
        at(into[i]).merge(at(from[i]));
      }
    }
  }
  void encode(const char* state, std::string& out) const override { at(state).encode(out); }
  void decode(ByteReader& in, char* state) const override { at(state).decode(in); }
  [[nodiscard]] Value finish(const char* state) const override { return at(state).finish(); }

 private:
  static constexpr bool kHoldsText = requires(State state) { state.text; };

  static State& at(char* state) { return *reinterpret_cast<State*>(state); }
  static const State& at(const char* state) { return *reinterpret_cast<const State*>(state); }
};

template <typename State>
const FunctionOf<State> kFunction;

}  // namespace

const AggregateFunction& functionOf(AggregateKind kind) {
  switch (kind) {
    case AggregateKind::kCountIf:
      return kFunction<CountIf>;
    case AggregateKind::kPct:
      return kFunction<Pct>;
    case AggregateKind::kSum:
      return kFunction<Sum>;
    case AggregateKind::kAvg:
      return kFunction<Avg>;
    case AggregateKind::kMin:
      return kFunction<Extreme<false>>;
    case AggregateKind::kMax:
    case AggregateKind::kPercentile:
      return kFunction<Extreme<true>>;
    case AggregateKind::kFirst:
      return kFunction<Pick<false>>;
    case AggregateKind::kLast:
      return kFunction<Pick<true>>;
    case AggregateKind::kTrend:
      return kFunction<TrendOfTimes>;
    case AggregateKind::kSetHash:
      return kFunction<SetHash>;
    case AggregateKind::kStandardDeviation:
      return kFunction<Moments>;
    case AggregateKind::kCount:
    case AggregateKind::kDistinct:
      break;
  }
  return kFunction<Count>;
}

void StateLayout::add(AggregateKind kind) {
  parts_.push_back({&functionOf(kind), bytes_});
  if (picksByTime(kind)) textOffsets_.push_back(bytes_);
  bytes_ += functionOf(kind).stateBytes();
}

}  // namespace logmill

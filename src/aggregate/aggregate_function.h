// The aggregate functions. A function holds no data: it works on states that the group table owns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {

// These numbers are stored in files, so add new kinds at the end.
enum class AggregateKind : std::uint8_t {
  kCount,
  kCountIf,
  kPct,
  kSum,
  kAvg,
  kMin,
  kMax,
  kPercentile,
  kDistinct,
  kFirst,
  kLast,
  kTrend,    // The result is a text that holds the bytes of a Trend.
  kSetHash,  // Identifies a set of records by the sum of their hashes, wrapped to 64 bits.
  kStandardDeviation,
};

constexpr bool picksByTime(AggregateKind kind) { return kind == AggregateKind::kFirst || kind == AggregateKind::kLast; }
constexpr bool picksByOrder(AggregateKind kind) {
  return kind == AggregateKind::kMin || kind == AggregateKind::kMax || kind == AggregateKind::kPercentile;
}

constexpr bool readsNumbers(AggregateKind kind) {
  return picksByOrder(kind) || kind == AggregateKind::kSum || kind == AggregateKind::kAvg ||
         kind == AggregateKind::kStandardDeviation;
}

// The column that an aggregate reads: numbers, times, booleans or texts, as its kind needs. It holds no bad values. For
// `first` and `last`, a row has both a text and its record's time, and is tagged kNumber if the text may be a number.
using Argument = const Column*;

// The first member of the state of `first` and `last`. The text's bytes are stored outside the state, so code that
// moves the state elsewhere must move them too.
struct HeldText {
  const char* bytes;
  std::uint32_t size;
  std::uint32_t capacity;

  [[nodiscard]] std::string_view view() const { return {bytes, size}; }
};

// The states of one function for a batch of groups.
template <typename Byte>
struct StateColumn {
  Byte* const* groups;
  std::size_t offset;
  Arena* arena = nullptr;  // The arena of the groups' table, which holds the bytes of a HeldText.

  Byte* operator[](std::size_t i) const { return groups[i] + offset; }
};

// A state of all zeros stands for no rows. Merging commutes, so no result depends on how the input was divided.
class AggregateFunction {
 public:
  virtual ~AggregateFunction() = default;

  [[nodiscard]] virtual std::size_t stateBytes() const = 0;
  // Adds rows[i] to states[i].
  virtual void update(StateColumn<char> states, Rows rows, Argument argument) const = 0;
  // Takes back a row that was added. Only counts, `pct`, `sum` and `avg` can do so.
  virtual void retract(char* state, Row row, Argument argument) const = 0;
  virtual void merge(StateColumn<char> into, StateColumn<const char> from, std::size_t count) const = 0;
  virtual void encode(const char* state, std::string& out) const = 0;
  virtual void decode(ByteReader& in, char* state) const = 0;
  // Throws Error if the result does not fit in a Decimal.
  [[nodiscard]] virtual Value finish(const char* state) const = 0;
};

// Returns the function for a kind. `distinct` and percentiles need every value, which Aggregation keeps in value
// tables. Their functions only hold the result: `distinct` uses that of kCount, and a percentile that of kMax.
const AggregateFunction& functionOf(AggregateKind kind);

// The layout of a group's state, which is the states of several functions side by side.
class StateLayout {
 public:
  struct Part {
    const AggregateFunction* function;
    std::size_t offset;
  };

  void add(AggregateKind kind);

  // Merges from[i] into into[i]. `arena` is that of the table which holds `into`.
  void merge(char* const* into, Arena& arena, const char* const* from, std::size_t count) const {
    for (const auto& [function, offset] : parts_) function->merge({into, offset, &arena}, {from, offset}, count);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // Returns the offset of each HeldText within the state.
  [[nodiscard]] const std::vector<std::size_t>& textOffsets() const { return textOffsets_; }

 private:
  std::vector<Part> parts_;
  std::vector<std::size_t> textOffsets_;
  std::size_t bytes_ = 0;
};

}  // namespace logmill

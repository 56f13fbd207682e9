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

// The numbers are stored; add new kinds at the end.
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
  kTrend,    // whose result is a text with the bytes of a Trend
  kSetHash,  // of a set of records: the sum of their hashes, wrapped to 64 bits
};

constexpr bool picksByTime(AggregateKind kind) { return kind == AggregateKind::kFirst || kind == AggregateKind::kLast; }

// What an aggregate reads from each row: numbers or times, booleans or texts, as its kind needs. No value is bad.
// For `first` and `last` a row has both a text and its record's time, and is tagged kNumber if that text may be one.
using Argument = const Column*;

// What the state of `first` and `last` starts with. The bytes lie outside the state, and whoever moves that elsewhere
// must take them along.
struct HeldText {
  const char* bytes;
  std::uint32_t size;
  std::uint32_t capacity;

  [[nodiscard]] std::string_view view() const { return {bytes, size}; }
};

// One function's states in a run of groups.
template <typename Byte>
struct StateColumn {
  Byte* const* groups;
  std::size_t offset;
  Arena* room = nullptr;  // of their table, for a HeldText

  Byte* operator[](std::size_t i) const { return groups[i] + offset; }
};

// A state of all zeros stands for no rows. Merging commutes, so no result depends on how the input was divided.
class AggregateFunction {
 public:
  virtual ~AggregateFunction() = default;

  [[nodiscard]] virtual std::size_t stateBytes() const = 0;
  // State i takes in the row rows[i].
  virtual void update(StateColumn<char> states, Rows rows, Argument argument) const = 0;
  virtual void merge(StateColumn<char> into, StateColumn<const char> from, std::size_t count) const = 0;
  virtual void encode(const char* state, std::string& out) const = 0;
  virtual void decode(ByteReader& in, char* state) const = 0;
  // Throws Error if the result does not fit in a Decimal.
  [[nodiscard]] virtual Value finish(const char* state) const = 0;
};

// `distinct` and percentiles need every value, which Aggregation keeps in a table of its own. Their functions here
// only hold the answer: that of kCount for one and that of kMax for the other.
const AggregateFunction& functionOf(AggregateKind kind);

// The states of several functions, side by side.
class StateLayout {
 public:
  struct Part {
    const AggregateFunction* function;
    std::size_t offset;
  };

  void add(AggregateKind kind);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // Of each HeldText.
  [[nodiscard]] const std::vector<std::size_t>& textOffsets() const { return textOffsets_; }

 private:
  std::vector<Part> parts_;
  std::vector<std::size_t> textOffsets_;
  std::size_t bytes_ = 0;
};

}  // namespace logmill

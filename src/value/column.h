// Typed values. A Value is a single one, and a Column holds one for each row of a batch. An expression has one Type for
// all rows, while each value has a Tag of its own, because any row may be missing or bad.
#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/counters.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "value/calendar.h"
#include "value/decimal.h"

namespace logmill {

// The type of an expression. kAny means that it varies by row, as for a duration that may be a number or any text.
enum class Type : std::uint8_t { kText, kNumber, kTime, kBoolean, kAny };

// What a number measures. The enumerators are stored in files, so add new ones at the end.
enum class Unit : std::uint8_t {
  kNone,
  kBytes,
  kSeconds,
  kPercent,
  kBytesPerSecond,
  // The rest come from the ending of a field's name, such as _ms. A name may mislead, as requests_per_s does, so these
  // count only where a query asks for a duration.
  kNamedSeconds,
  kNamedMillis,
  kNamedMicros,
  kNamedNanos,
  kMixed,  // A sum or a choice of values of which only some are in one of those units.
};

inline bool isFromName(Unit unit) { return unit >= Unit::kNamedSeconds; }

// Returns a unit that comes from a name as a power of ten of a second: -3 for milliseconds.
inline std::optional<int> namedSecondsExponent(Unit unit) {
  if (!isFromName(unit) || unit == Unit::kMixed) return std::nullopt;
  return -3 * (static_cast<int>(unit) - static_cast<int>(Unit::kNamedSeconds));
}

// The kind of one value. The first three tags are stored in files, so their numbers must not change. A bad value is one
// that could not be read as the type that was needed; a record is dropped when the query uses such a value.
enum class Tag : std::uint8_t { kMissing, kNumber, kTime, kText, kFalse, kTrue, kBadNumber, kBadTime, kBadText };

constexpr bool isBad(Tag tag) { return tag >= Tag::kBadNumber; }
constexpr Tag tagOf(bool holds) { return holds ? Tag::kTrue : Tag::kFalse; }

// Returns the verdict for a record that is dropped because of a bad value.
constexpr Verdict reasonOf(Tag bad) {
  assert(isBad(bad));
  return bad == Tag::kBadNumber ? Verdict::kBadNumber : (bad == Tag::kBadTime ? Verdict::kBadTime : Verdict::kBadText);
}

// A single value. It does not own its text.
struct Value {
  Tag tag = Tag::kMissing;
  Decimal number = 0;           // A number, or a time in seconds since 1970.
  std::string_view text = "-";  // Raw bytes from a log, or the spelling of a missing value.
};

// A value for each row of a batch. Only the rows that were asked for are filled in.
struct Column {
  PerRow<Tag> tags;
  Texts texts;              // In a kText or kAny column, set for every row that is not a number or a time.
  PerRow<Decimal> numbers;  // In a kNumber or kTime column, set for every row; 0 if the row has no number.

  // Sets a text, or a missing value if the text is spelt like one.
  void setText(Row row, std::string_view text) {
    tags[row] = isMissing(text) ? Tag::kMissing : Tag::kText;
    texts[row] = text;
  }
  void setNumber(Row row, Decimal number, Tag tag = Tag::kNumber) {
    tags[row] = tag;
    numbers[row] = number;
  }
  // Sets a value that has only a tag: a missing, boolean or bad one.
  void set(Row row, Tag tag) {
    tags[row] = tag;
    texts[row] = kEmpty;
    numbers[row] = 0;
  }
  void set(Row row, const Value& value, Arena& scratch) {
    setNumber(row, value.number, value.tag);
    texts[row] = scratch.copy(value.text);
  }

  // The column's type must be kText or kAny.
  [[nodiscard]] Value at(Row row) const {
    const bool isNumeric = tags[row] == Tag::kNumber || tags[row] == Tag::kTime;
    return isNumeric ? Value{tags[row], numbers[row]} : Value{tags[row], 0, texts[row]};
  }
};

constexpr Decimal secondsOf(Instant instant) { return Decimal{instant} * (kDecimalOne / kMicrosPerSecond); }
constexpr Instant instantOf(Decimal seconds) {
  // Any time from 1678 to 2262 fits 64 bits, where division is far cheaper.
  if (const auto small = static_cast<std::int64_t>(seconds); small == seconds)
    return small / (kDecimalOne / kMicrosPerSecond);
  return static_cast<Instant>(seconds / (kDecimalOne / kMicrosPerSecond));
}

// Returns whether a number of seconds is a plausible time: within about 12,000 years of 1970.
constexpr bool isInCalendar(Decimal seconds) {
  constexpr Decimal kFarthest = wholeDecimal(400'000'000'000);
  return seconds > -kFarthest && seconds < kFarthest;
}

// Returns the value as printed: a plain decimal, ISO 8601 in `zone`, true, false or its text. It may point into `room`.
std::string_view textOf(const Value& value, const Zone& zone, std::string& room);

// These serialize a value for a sort or another thread. The text that `readValue` returns points into the input.
void appendValue(std::string& out, const Value& value);
Value readValue(ByteReader& in);

}  // namespace logmill

// Typed values, alone and for a batch of rows.
#pragma once

#include <cassert>
#include <cstdint>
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

// What an expression gives. kAny is for one whose values differ in type, such as a duration that may be any text.
enum class Type : std::uint8_t { kText, kNumber, kTime, kBoolean, kAny };

// What a number measures. These are stored; add new ones at the end.
enum class Unit : std::uint8_t { kNone, kBytes, kSeconds, kPercent, kBytesPerSecond };

// What one row holds. The first three are stored. A bad value is one that could not be read as the type that was
// needed; whatever uses it drops its record.
enum class Tag : std::uint8_t { kMissing, kNumber, kTime, kText, kFalse, kTrue, kBadNumber, kBadTime, kBadText };

constexpr bool isBad(Tag tag) { return tag >= Tag::kBadNumber; }
constexpr Tag tagOf(bool holds) { return holds ? Tag::kTrue : Tag::kFalse; }

constexpr Verdict reasonOf(Tag bad) {
  assert(isBad(bad));
  return bad == Tag::kBadNumber ? Verdict::kBadNumber : (bad == Tag::kBadTime ? Verdict::kBadTime : Verdict::kBadText);
}

struct Value {
  Tag tag = Tag::kMissing;
  Decimal number = 0;           // a time is in seconds since 1970
  std::string_view text = "-";  // raw bytes from a log; of a missing value, how to spell it
};

// Values by row number. Only the rows that were asked for hold anything.
struct Column {
  PerRow<Tag> tags;
  Texts texts;              // in a column of kText or kAny: for every row that is no number or time
  PerRow<Decimal> numbers;  // in a column of kNumber or kTime: for every row, and 0 where there is none

  // Missing if it is spelt so.
  void setText(Row row, std::string_view text) {
    tags[row] = isMissing(text) ? Tag::kMissing : Tag::kText;
    texts[row] = text;
  }
  void setNumber(Row row, Decimal number, Tag tag = Tag::kNumber) {
    tags[row] = tag;
    numbers[row] = number;
  }
  // For a tag that says all there is.
  void set(Row row, Tag tag) {
    tags[row] = tag;
    texts[row] = kEmpty;
    numbers[row] = 0;
  }
  void set(Row row, const Value& value, Arena& scratch) {
    setNumber(row, value.number, value.tag);
    texts[row] = scratch.copy(value.text);
  }

  // Of a column of kText or kAny.
  [[nodiscard]] Value at(Row row) const {
    const bool isNumeric = tags[row] == Tag::kNumber || tags[row] == Tag::kTime;
    return isNumeric ? Value{tags[row], numbers[row]} : Value{tags[row], 0, texts[row]};
  }
};

constexpr Decimal secondsOf(Instant instant) { return Decimal{instant} * (kDecimalOne / kMicrosPerSecond); }
constexpr Instant instantOf(Decimal seconds) {
  // Any time from 1678 to 2262 fits a word, whose division is far cheaper.
  if (const auto small = static_cast<std::int64_t>(seconds); small == seconds)
    return small / (kDecimalOne / kMicrosPerSecond);
  return static_cast<Instant>(seconds / (kDecimalOne / kMicrosPerSecond));
}

// Whether a number of seconds is a time within some thousands of years.
constexpr bool isInCalendar(Decimal seconds) {
  constexpr Decimal kFarthest = wholeDecimal(400'000'000'000);
  return seconds > -kFarthest && seconds < kFarthest;
}

// The value as it prints: plain decimal, ISO 8601 in `zone`, true or false, or its text. The result may lie in `room`.
std::string_view textOf(const Value& value, const Zone& zone, std::string& room);

// For carrying a value through a sort or to another thread. The text that is read lies in the reader's bytes.
void appendValue(std::string& out, const Value& value);
Value readValue(ByteReader& in);

}  // namespace logmill

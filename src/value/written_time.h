// The lexer of times. It gives the parts of a time as they are written, before a zone or a year is supplied. The same
// lexer reads whole values and the headers of lines, so any time that is found in a line can also be parsed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/cursor.h"

namespace logmill {

inline constexpr auto kWeekdayNames =
    std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

// Which number comes first in a date such as 01/03/24.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst, kYearFirst };

// The numbers are as written, and are not yet checked against the calendar.
struct WrittenTime {
  static constexpr int kNoYear = -1;

  // How the time is written, whatever its digits are.
  struct Form {
    bool hasDate = true;
    bool hasYear = true;
    bool hasClock = false;
    bool isAmbiguous = false;  // If true, `month`, `day` and `year` are just the first, second and third number.
    bool hasWeekday = false;
    bool hasMonthName = false;
    bool hasDottedClock = false;
    bool endsAtMinute = false;  // The clock is like 14:05.
  };

  int year = kNoYear;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micros = 0;
  std::optional<int> offsetSeconds{};
  std::string_view zoneName{};  // Set only if there is no offset.

  Form form{};
  // The offsets of the seconds, with their fraction, in the text. Both are 0 unless a separator precedes the seconds.
  std::size_t secondsBegin = 0;
  std::size_t secondsEnd = 0;

  [[nodiscard]] bool hasZone() const { return offsetSeconds || !zoneName.empty(); }
  // Resolves an ambiguous date in the given order. Returns nullopt if the numbers are impossible in that order.
  [[nodiscard]] std::optional<WrittenTime> inOrder(DateOrder order) const;
};

// Parses a whole text in one of the spellings that need no layout. The date in the result may be ambiguous.
std::optional<WrittenTime> readWrittenTime(std::string_view text);

// Returns whether the text is a time whose date, like 01/02/2024, does not tell the day from the month.
bool isAmbiguousDate(std::string_view text);

// The functions below read a time that other text follows. They depend on where digits are, not on their values.

// Takes a date, a time of day with seconds, or both. If there is neither, returns false and leaves the cursor alone.
bool takeDateAndClock(Cursor& cursor, WrittenTime& time);

// Takes what may follow the time of day: AM or PM, a zone, and a year that comes last.
void takeTimeSuffix(Cursor& cursor, WrittenTime& time);

// Returns the word at the cursor, including the punctuation that a name such as America/New_York has.
std::string_view peekZoneWord(const Cursor& cursor);

// Converts the digits of a fraction of a second to microseconds. Digits after the sixth are ignored.
inline int microsOf(std::string_view digits) {
  static constexpr std::array kWeights = {100'000, 10'000, 1000, 100, 10, 1};
  int micros = 0;
  for (std::size_t place = 0; place < std::min(digits.size(), kWeights.size()); ++place)
    micros += (digits[place] - '0') * kWeights[place];
  return micros;
}

}  // namespace logmill

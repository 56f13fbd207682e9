// A time as a text has it, before a zone or a year is found for it. One lexer serves whole values and the headers of
// lines, so a time that is found in a line can also be read.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text/cursor.h"

namespace logmill {

// Which number comes first in a date such as 01/03/24.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst, kYearFirst };

// The numbers are as written, and may be in no calendar.
struct WrittenTime {
  static constexpr int kNoYear = -1;

  // How the time is written, whatever its digits are.
  struct Form {
    bool hasDate = true;
    bool hasYear = true;
    bool hasClock = false;
    bool isAmbiguous = false;  // `month`, `day` and `year` are then just its first, second and third number
    bool hasWeekday = false;
    bool hasMonthName = false;
    bool hasDottedClock = false;
  };

  int year = kNoYear;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micros = 0;
  std::optional<int> offsetSeconds{};
  std::string_view zoneName{};  // where there is no offset

  Form form{};
  // Where the seconds and their fraction stand in the text. Both are 0 unless a separator stands before them.
  std::size_t secondsBegin = 0;
  std::size_t secondsEnd = 0;

  [[nodiscard]] bool hasZone() const { return offsetSeconds || !zoneName.empty(); }
  // An ambiguous date, read in that order. Nothing if its numbers cannot stand so.
  [[nodiscard]] std::optional<WrittenTime> inOrder(DateOrder order) const;
};

// Reads a whole text in one of the spellings that need no layout. Its date may be ambiguous.
std::optional<WrittenTime> readWrittenTime(std::string_view text);

// Whether the text is a time whose date, like 01/02/2024, does not tell the day from the month.
bool isAmbiguousDate(std::string_view text);

// The rest are for a time that other text follows. They go by the shape of the text, not by the values of its digits.

// Takes a date, a clock with seconds, or both. It leaves the cursor where it was if there is none.
bool takeDateAndClock(Cursor& cursor, WrittenTime& time);

// Takes whatever follows a clock and is still a part of the time: AM or PM, a zone, and a year that comes last.
void takeTimeSuffix(Cursor& cursor, WrittenTime& time);

// The word at the cursor, with the bytes that the names of zones have.
std::string_view peekZoneWord(const Cursor& cursor);

// Reads the digits of a fraction of a second, of which it keeps six.
inline int microsOf(std::string_view digits) {
  constexpr std::size_t kPlaces = 6;
  int micros = 0;
  for (std::size_t place = 0; place < kPlaces; ++place)
    micros = micros * 10 + (place < digits.size() ? digits[place] - '0' : 0);
  return micros;
}

}  // namespace logmill

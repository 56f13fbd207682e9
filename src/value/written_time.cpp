#include "value/written_time.h"

#include <span>
#include <utility>

#include "base/text/text.h"
#include "value/zone_names.h"

namespace logmill {
namespace {

constexpr auto kMonthNames =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});

// The lexer sets this hour to mark a time as invalid, so that the time is rejected when it is converted.
constexpr int kImpossibleHour = 99;

// As in POSIX, two digits are a year from 1969 to 2068.
int fullYear(int twoDigits) { return twoDigits + (twoDigits < 69 ? 2000 : 1900); }

// The first three letters tell the names of months and weekdays apart.
constexpr int startOf(char first, char second, char third) { return (first << 16 | second << 8 | third) | 0x202020; }

// Rules out most words, at far less cost than that of starting a lexer.
bool startsLikeName(const Cursor& cursor) {
  static constexpr auto kStarts = [] {
    std::array<int, 20> starts{};
    std::size_t count = 0;
    for (const auto names :
         {std::span<const std::string_view>(kMonthNames), std::span<const std::string_view>(kWeekdayNames)}) {
      for (const std::string_view name : names) starts.at(count++) = startOf(name[0], name[1], name[2]);
    }
    return starts;
  }();
  if (!isLetter(cursor.peek()) || !isLetter(cursor.peek(1))) return false;
  return std::ranges::count(kStarts, startOf(cursor.peek(), cursor.peek(1), cursor.peek(2))) > 0;
}

// Each method moves past what it matches. After a failure the position and the time are no longer meaningful, so a
// caller that has another spelling to try works on a copy. A "clock" here is a time of day.
class TimeLexer {
 public:
  // A whole value may use short forms that are not accepted within a line, where they could be any numbers.
  enum class Context : std::uint8_t { kWholeValue, kInLine };

  TimeLexer(const Cursor& start, const WrittenTime& known, Context context)
      : cursor(start), time(known), context_(context) {}

  bool dateAndClock() {
    return attempt([](TimeLexer& ahead) { return ahead.dateFirst(); }) || clockFirst();
  }

  void suffix() {
    if (!time.form.hasClock) return;
    halfOfDay();
    zone();
    if (!time.form.hasYear && attempt([](TimeLexer& ahead) { return ahead.lateYear(); }) && !time.hasZone()) zone();
  }

  Cursor cursor;
  WrittenTime time;

 private:
  // Runs `read` on a copy of the lexer, and keeps the copy's state only if `read` succeeds.
  template <typename Read>
  bool attempt(Read read) {
    TimeLexer ahead = *this;
    if (!read(ahead)) return false;
    *this = ahead;
    return true;
  }

  [[nodiscard]] bool isWhole() const { return context_ == Context::kWholeValue; }
  [[nodiscard]] std::size_t digitsAhead() const { return cursor.peekWhile(isDigit).size(); }

  // Recent versions of Java and of browsers put a narrow no-break space before AM and PM.
  bool spaces() {
    const std::size_t start = cursor.position();
    while (cursor.take(" ") || cursor.take("\xc2\xa0") || cursor.take("\xe2\x80\xaf")) {
    }
    return cursor.position() > start;
  }

  int digits(std::size_t count) {
    int value = 0;
    for (; count > 0; --count, cursor.advance(1)) value = value * 10 + (cursor.peek() - '0');
    return value;
  }

  // Takes a whole run of digits, if its length is from `least` to `most`.
  bool number(std::size_t least, std::size_t most, int& value) {
    const std::size_t count = digitsAhead();
    if (count < least || count > most) return false;
    value = digits(count);
    return true;
  }

  // Takes one of `names`, whole or cut to three letters or more. Returns its index plus 1, or 0 if there is no match.
  int name(std::span<const std::string_view> names) {
    const std::string_view word = cursor.peekWhile(isLetter);
    if (word.size() < 3) return 0;
    const auto found = std::ranges::find_if(
        names, [word](std::string_view each) { return equalIgnoringCase(word, each.substr(0, word.size())); });
    if (found == names.end()) return 0;
    cursor.advance(word.size());
    return static_cast<int>(found - names.begin()) + 1;
  }

  bool monthName() { return time.form.hasMonthName = (time.month = name(kMonthNames)) > 0; }

  bool day() {
    if (!number(1, 2, time.day)) return false;
    if (isAmong(cursor.peek(), "snrt") && isAmong(cursor.peekWhile(isLetter), {"st", "nd", "rd", "th"}))
      cursor.advance(2);
    return true;
  }

  bool dateFirst() {
    time.form.hasWeekday = name(kWeekdayNames) > 0;
    if (time.form.hasWeekday) cursor.skipAll("., ");
    if (digitsAhead() > 8) return joinedDigits();
    const std::size_t start = cursor.position();
    if (!date()) return false;
    if (attempt([](TimeLexer& ahead) { return ahead.separator() && ahead.clock(/*leastDigits=*/1); })) return true;
    if (attempt([](TimeLexer& ahead) { return ahead.rareSeparator() && ahead.clock(/*leastDigits=*/1); })) return true;
    // Without a clock, 03-01 could be any numbers, and in a line so could 20240301.
    const bool isDigitsOnly = isDigits(cursor.since(start));
    return time.form.hasYear && (!isDigitsOnly || (isWhole() && cursor.position() - start == 8));
  }

  bool clockFirst() {
    if (digitsAhead() > 2 || !clock(/*leastDigits=*/2) || time.secondsBegin == 0 || time.form.hasDottedClock)
      return false;
    time.form.hasDate = time.form.hasYear = false;
    attempt([](TimeLexer& ahead) {
      ahead.halfOfDay();
      ahead.time.form.hasDate = ahead.cursor.skipAll(", ") && ahead.digitsAhead() <= 4 && ahead.date();
      return ahead.time.form.hasDate && ahead.time.form.hasYear;
    });
    return true;
  }

  // Takes 20240301100000, perhaps with milliseconds. A whole value may stop after the hour or the minute.
  bool joinedDigits() {
    const std::size_t count = digitsAhead();
    if (count != 14 && count != 17 && !(isWhole() && (count == 10 || count == 12))) return false;
    time.form.hasClock = true;
    time.year = digits(4);
    for (int* const part : {&time.month, &time.day, &time.hour, &time.minute, &time.second}) {
      if (isDigit(cursor.peek())) *part = digits(2);
    }
    if (count == 17) time.micros = digits(3) * 1000;
    if (count == 14) fraction();
    return true;
  }

  bool date() {
    const std::size_t count = digitsAhead();
    time.year = WrittenTime::kNoYear;
    const bool isRead = count == 0 ? monthFirst() : (count <= 2 ? shortNumberFirst() : longNumberFirst(count));
    time.form.hasYear = time.year != WrittenTime::kNoYear;
    return isRead;
  }

  // Takes dates such as Mar 1, 2024 and Mar-01.
  bool monthFirst() {
    if (!monthName() || !cursor.skipAll("-/. ") || !day()) return false;
    attempt([](TimeLexer& ahead) { return ahead.cursor.skipAll("-/, ") && ahead.number(4, 4, ahead.time.year); });
    return true;
  }

  // Takes 2024-03-01, 2024 Mar 1 and 2024年3月1日, and the 20240301, 240301 and 0301 of glog, Hadoop and MySQL.
  bool longNumberFirst(std::size_t count) {
    if (count == 4 && attempt([](TimeLexer& ahead) { return ahead.yearFirst(); })) return true;
    if (count != 4 && count != 6 && count != 8) return false;
    if (count > 4) time.year = count == 8 ? digits(4) : fullYear(digits(2));
    time.month = digits(2);
    time.day = digits(2);
    return count == 8 || cursor.peek() == ' ';
  }

  bool yearFirst() {
    time.year = digits(4);
    if (cursor.take("年"))
      return number(1, 2, time.month) && cursor.take("月") && number(1, 2, time.day) && cursor.take("日");
    if (cursor.take(" ")) return monthName() && spaces() && day();
    return cursor.takeOneOf("-/.") && (monthName() || number(1, 2, time.month)) && cursor.takeOneOf("-/.") &&
           number(1, 2, time.day);
  }

  // Takes 01/Mar/2024, 1 Mar and 01-Mar-24, and dates that are all numbers, which are mostly ambiguous.
  bool shortNumberFirst() {
    const bool isPadded = digitsAhead() == 2;
    day();
    const char mark = cursor.peek();
    if (!cursor.takeOneOf("-/. ")) return false;
    if (mark == '.') cursor.take(" ");
    if (monthName()) {
      attempt([mark](TimeLexer& ahead) { return ahead.yearAfterMonthName(mark); });
      return true;
    }
    const bool areBothPadded = isPadded && digitsAhead() == 2;
    time.month = time.day;
    if (mark == ' ' || !number(1, 2, time.day)) return false;
    if (cursor.peek() != mark) {
      // Android and vLLM write 03-01, with the month first. With other separators, both orders are in use.
      time.form.isAmbiguous = mark != '-';
      return areBothPadded;
    }
    cursor.advance(1);
    const std::size_t yearDigits = digitsAhead();
    if (yearDigits != 2 && yearDigits != 4) return false;
    time.year = digits(yearDigits);
    // Every country that writes dates with dots and a four-digit year at the end puts the day first.
    time.form.isAmbiguous = mark != '.' || yearDigits != 4;
    if (!time.form.isAmbiguous) std::swap(time.month, time.day);
    return cursor.peek() != '.' || !isDigit(cursor.peek(1));
  }

  bool yearAfterMonthName(char mark) {
    const bool isJoined = mark != ' ' && cursor.peek() == mark;
    if (!cursor.skipAll("-/., ")) return false;
    if (isJoined && digitsAhead() == 2 && !(cursor.peek(2) == ':' && cursor.peek(5) == ':' && cursor.peek(8) != ':')) {
      time.year = fullYear(digits(2));
      return true;
    }
    return number(4, 4, time.year);
  }

  // Takes the separator between a date and its clock.
  bool separator() {
    if (isDigit(cursor.peek())) return true;
    // After a dash, the clock must have seconds, because anything shorter could be a zone's offset.
    if (cursor.take("-")) return digitsAhead() == 6 || (digitsAhead() == 2 && isAmong(cursor.peek(5), ":.-"));
    if (cursor.takeOneOf("Tt_") || cursor.skipAll(":") || cursor.take("][") || cursor.take("] [")) return true;
    const bool hasComma = cursor.take(",");
    if (!spaces()) return hasComma && isWhole();
    if (cursor.take("- ") || cursor.take("at ") || cursor.take("@ ")) spaces();
    return true;
  }

  // Takes a weekday or punctuation. Any number may follow those, so the clock must have a colon. Within a line, a bar
  // or a tab more often ends a table's column.
  bool rareSeparator() {
    const std::string_view marks = isWhole() ? " ()[]|,;/\t" : " ()";
    if (!cursor.skipAll(marks)) return false;
    if (name(kWeekdayNames) > 0) cursor.skipAll(marks);
    return cursor.peek(digitsAhead()) == ':';
  }

  // A clock with two colons needs only `leastDigits` in its minutes and seconds, as in 5:8:7.
  bool clock(std::size_t leastDigits) {
    time.form.hasClock = true;
    const std::size_t count = digitsAhead();
    if (count == 6 || (isWhole() && count == 4)) {
      time.hour = digits(2);
      time.minute = digits(2);
      if (count == 6) time.second = digits(2);
      fraction();
      return true;
    }
    if (!number(1, 2, time.hour)) return false;
    const char mark = cursor.peek();
    if (!cursor.takeOneOf(":.-")) return false;
    const bool hasSeconds = cursor.peek(digitsAhead()) == mark && isDigit(cursor.peek(digitsAhead() + 1));
    if (mark != ':' || !hasSeconds) leastDigits = 2;
    if (!number(leastDigits, 2, time.minute)) return false;
    if (!hasSeconds) return time.form.endsAtMinute = mark == ':';
    cursor.advance(1);
    time.secondsBegin = cursor.position();
    time.form.hasDottedClock = mark != ':';
    if (isLetter(cursor.peek(1)) && !isAmong(cursor.peek(1), "ZAPap")) return false;
    if (!number(leastDigits, 2, time.second)) return false;
    fraction();
    time.secondsEnd = cursor.position();
    return true;
  }

  void fraction() {
    if (!isAmong(cursor.peek(), ".,:") || !isDigit(cursor.peek(1))) return;
    cursor.advance(1);
    time.micros = microsOf(cursor.takeWhile(isDigit));
  }

  void halfOfDay() {
    attempt([](TimeLexer& ahead) {
      Cursor& at = ahead.cursor;
      ahead.spaces();
      const char half = lowerAscii(at.peek());
      if (!at.takeOneOf("AaPp") || !(at.takeOneOf("Mm") || at.take(".m.") || at.take(".M."))) return false;
      int& hour = ahead.time.hour;
      hour = hour < 1 || hour > 12 ? kImpossibleHour : hour % 12 + (half == 'p' ? 12 : 0);
      return !isAlphanumeric(at.peek()) && at.peek() != '_';
    });
  }

  // ctime puts the year after the clock. If there is no weekday, four digits there are more often a process ID.
  bool lateYear() {
    if (!time.form.hasMonthName || !spaces() || !number(4, 4, time.year) || isAlphanumeric(cursor.peek())) return false;
    time.form.hasYear = true;
    if (time.form.hasWeekday || isWhole()) return true;
    cursor.forbidCaching();
    return time.year >= 1970 && time.year < 2070;
  }

  void zone() {
    if (attempt([](TimeLexer& ahead) { return ahead.offset(/*isSpaced=*/ahead.spaces()); })) return nameAfterOffset();
    attempt([](TimeLexer& ahead) {
      const bool isSpaced = ahead.spaces();
      const char bracket = ahead.cursor.peek();
      if (!ahead.cursor.takeOneOf("([")) return ahead.zoneName(isSpaced);
      return ahead.zoneName(/*isSpaced=*/true) && ahead.cursor.take(bracket == '(' ? ")" : "]");
    });
  }

  // Takes +01:00, +0100, +01 or +1. After a space, a number that runs on into a word belongs to the message.
  bool offset(bool isSpaced) {
    const std::size_t start = cursor.position();
    const int sign = cursor.peek() == '-' ? -1 : 1;
    if (!cursor.takeOneOf("+-")) return false;
    const std::size_t count = digitsAhead();
    int hours = 0;
    int minutes = 0;
    if (count == 3 && time.form.hasDottedClock) {  // Db2 writes the offset in minutes.
      time.offsetSeconds = sign * 60 * digits(3);
      return true;
    }
    if (count == 4) {
      hours = digits(2);
      minutes = digits(2);
    } else if (!number(1, 2, hours)) {
      return false;
    } else if (cursor.peek() == ':' && isDigit(cursor.peek(1))) {
      cursor.advance(1);
      if (!number(2, 2, minutes)) return false;
    } else if (isSpaced && count == 1 && !isWhole()) {
      // This may be an offset or a number in the message. It is kept as an unknown zone, so that the user is asked.
      time.zoneName = cursor.since(start);
      return sign > 0 && (cursor.isAtLineEnd() || isAmong(cursor.peek(), " ]"));
    }
    const bool goesOn =
        isLetter(cursor.peek()) || cursor.peek() == '%' || (cursor.peek() == '.' && isDigit(cursor.peek(1)));
    if (isSpaced && goesOn) return false;
    if (hours > 23 || minutes > 59) time.hour = kImpossibleHour;
    time.offsetSeconds = sign * 60 * (hours * 60 + minutes);
    return true;
  }

  // Skips the zone's name that Go, Java, JavaScript and `date` write after the offset. Only the offset counts.
  void nameAfterOffset() {
    const WrittenTime decided = time;
    attempt([](TimeLexer& ahead) {
      const bool isSpaced = ahead.spaces();
      const bool isEnclosed = ahead.cursor.takeOneOf("([");
      const bool isNamed = ahead.zoneName(/*isSpaced=*/true) || (isSpaced && ahead.offset(/*isSpaced=*/true));
      return isNamed && (!isEnclosed || ahead.cursor.takeOneOf(")]"));
    });
    time = decided;
  }

  bool zoneName(bool isSpaced) {
    if (!isCapital(cursor.peek()) && !isAmong(cursor.peek(), "zug")) return false;
    const std::size_t start = cursor.position();
    const std::string_view letters = cursor.peekWhile(isLetter);
    if (equalIgnoringCase(letters, "utc") || equalIgnoringCase(letters, "gmt") || letters == "Z" ||
        (letters == "z" && !isSpaced) || (letters == "UT" && isWhole())) {
      cursor.advance(letters.size());
      time.offsetSeconds = 0;
      if (letters.size() == 3 && attempt([](TimeLexer& ahead) { return ahead.offset(/*isSpaced=*/false); }))
        nameAfterOffset();
      return !isSpaced || !(isDigit(cursor.peek()) || isAmong(cursor.peek(), "_="));
    }
    if (cursor.peek(letters.size()) == '/' && isZoneArea(letters)) {
      cursor.advance(peekZoneWord(cursor).size());
    } else if (isZoneAbbreviation(letters)) {
      cursor.advance(letters.size());
      if (isDigit(cursor.peek()) || isAmong(cursor.peek(), "_=/")) return false;
    } else if (!longZoneName()) {
      return false;
    }
    time.zoneName = cursor.since(start);
    return true;
  }

  // Takes a zone's name as Windows and JavaScript write it, such as Central European Summer Time.
  bool longZoneName() {
    constexpr int kMostWords = 4;
    for (int words = 0; words < kMostWords && isCapital(cursor.peek()); ++words) {
      if (!isSmallLetter(cursor.peek(1)) && cursor.peek(1) != '.') return false;
      const std::string_view word = cursor.takeWhile([](char c) { return isLetter(c) || c == '.'; });
      if (!cursor.take(" ")) return false;
      if (words > 0 && isListed(word, "Standard Daylight Summer Mean Universal")) return cursor.take("Time");
    }
    return false;
  }

  Context context_;
};

}  // namespace

std::optional<WrittenTime> WrittenTime::inOrder(DateOrder order) const {
  constexpr int kLeastFullYear = 100;
  WrittenTime time = *this;
  time.form.isAmbiguous = false;
  if (order == DateOrder::kDayFirst) std::swap(time.month, time.day);
  if (order == DateOrder::kYearFirst && form.hasYear) {
    if (year >= kLeastFullYear) return std::nullopt;
    time.year = month;
    time.month = day;
    time.day = year;
  }
  if (form.hasYear && time.year < kLeastFullYear) time.year = fullYear(time.year);
  const bool isPossible = time.month >= 1 && time.month <= 12 && time.day >= 1 && time.day <= 31;
  return order != DateOrder::kUnknown && isPossible ? std::optional(time) : std::nullopt;
}

std::optional<WrittenTime> readWrittenTime(std::string_view text) {
  std::size_t bytesSeen = 0;
  TimeLexer lexer({text, bytesSeen}, {}, TimeLexer::Context::kWholeValue);
  if (!lexer.dateAndClock() || !lexer.time.form.hasDate) return std::nullopt;
  lexer.suffix();
  if (lexer.time.form.hasClock && !lexer.time.hasZone() && lexer.cursor.take(" ") &&
      isSpeltLikeZone(peekZoneWord(lexer.cursor))) {
    lexer.time.zoneName = peekZoneWord(lexer.cursor);
    lexer.cursor.advance(lexer.time.zoneName.size());
    lexer.suffix();
  }
  return lexer.cursor.position() == text.size() && !text.ends_with(' ') ? std::optional(lexer.time) : std::nullopt;
}

bool isAmbiguousDate(std::string_view text) {
  const std::optional<WrittenTime> time = readWrittenTime(trim(text));
  return time && time->form.isAmbiguous;
}

bool takeDateAndClock(Cursor& cursor, WrittenTime& time) {
  if (!isDigit(cursor.peek()) && !startsLikeName(cursor)) return false;
  TimeLexer lexer(cursor, {}, TimeLexer::Context::kInLine);
  if (!lexer.dateAndClock()) return false;
  cursor = lexer.cursor;
  time = lexer.time;
  return true;
}

void takeTimeSuffix(Cursor& cursor, WrittenTime& time) {
  TimeLexer lexer(cursor, time, TimeLexer::Context::kInLine);
  lexer.suffix();
  cursor = lexer.cursor;
  time = lexer.time;
}

std::string_view peekZoneWord(const Cursor& cursor) {
  const bool hasArea = cursor.peek(cursor.peekWhile(isLetter).size()) == '/';
  return hasArea ? cursor.peekWhile([](char c) { return isAlphanumeric(c) || isAmong(c, "/_+-"); })
                 : cursor.peekWhile(isLetter);
}

}  // namespace logmill

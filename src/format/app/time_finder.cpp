#include "format/app/time_finder.h"

#include <algorithm>
#include <string_view>

#include "base/text/text.h"
#include "format/app/known_lines.h"
#include "format/app/prose.h"

namespace logmill {
namespace {

constexpr std::size_t kLatestStart = 200;
constexpr int kMostWordsBefore = 4;
constexpr int kMostTokensBefore = 8;

// A separator ends a token. A leading mark is skipped before a token, but does not end one.
constexpr std::string_view kSeparators = " \t[]()<>{}|,:";
constexpr std::string_view kLeadingMarks = "#*=-.";

bool endsNumber(const Cursor& cursor) {
  return !isAlphanumeric(cursor.peek()) && !(isAmong(cursor.peek(), ".-_") && isAlphanumeric(cursor.peek(1)));
}

// Takes a count of seconds, milliseconds, microseconds or nanoseconds since 1970, in any usual notation.
bool takeEpoch(Cursor& cursor) {
  constexpr std::size_t kTai64Digits = 24;
  Cursor end = cursor;
  const bool isTai64 = end.take("@");
  const std::string_view digits = end.takeWhile(isTai64 ? isHexDigit : isDigit);
  const bool hasFraction = !isTai64 && end.peek() == '.' && isDigit(end.peek(1)) && end.take(".");
  const std::size_t places = hasFraction ? end.takeWhile(isDigit).size() : 0;
  const bool isScientific = digits.size() == 1 && places > 0 && end.take("e+") && end.takeWhile(isDigit).size() == 2;
  const bool hasLength = digits.size() >= 10 && digits.size() <= 19 && digits.size() % 3 == 1;
  if (!(isTai64 ? digits.size() == kTai64Digits : hasLength || isScientific) || !endsNumber(end)) return false;
  cursor.forbidCaching();
  if (!digits.starts_with(isTai64 ? "40000000" : "1") || (isScientific && !end.since(0).ends_with("09"))) return false;
  cursor = end;
  return true;
}

class TimeFinder {
 public:
  TimeFinder(const Cursor& cursor, std::optional<GivenTime> given) : cursor_(cursor), given_(given) {}

  std::optional<FoundTime> run() {
    while (cursor_.position() < kLatestStart && words_ <= kMostWordsBefore && tokens_ <= kMostTokensBefore) {
      const char c = cursor_.peek();
      if (given_ && cursor_.position() == given_->begin) return found(given_->begin, given_->end, {.hasClock = true});
      if (cursor_.isAtLineEnd() || c == '"' || c == '\'') break;
      if (isAmong(c, kSeparators) || isAmong(c, kLeadingMarks)) {
        depth_ = isAmong(c, "[({<") ? depth_ + 1 : std::max(depth_ - (isAmong(c, "])}>") ? 1 : 0), 0);
        cursor_.advance(1);
      } else if (std::optional<FoundTime> time = timeHere()) {
        return time;
      } else if (!passToken()) {
        break;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] FoundTime found(std::size_t begin, std::size_t end, WrittenTime::Form form) const {
    const bool isFar = words_ > 1 || tokens_ > kMostWordsBefore;
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), form,
            isFar || (form.hasDate ? !form.hasClock : hasOtherTokens_), hasOtherTokens_};
  }

  std::optional<FoundTime> timeHere() {
    const char c = cursor_.peek();
    const bool isAfterLetter = tokens_ == 0 && isAmong(c, "IWEFD") && isDigit(cursor_.peek(1));
    Cursor end = cursor_;
    end.advance(isAfterLetter ? 1 : 0);
    const std::size_t begin = end.position();
    const std::size_t digits = end.peekWhile(isDigit).size();
    if (WrittenTime time; takeDateAndClock(end, time) && isPlausible(time, digits, isAfterLetter, end)) {
      FoundTime result = found(begin, end.position(), time.form);
      if (isAfterLetter) result.joinedLevel = levelOfName({&c, 1});
      return result;
    }
    end = cursor_;
    if (hasOtherTokens_ || !takeEpoch(end)) return std::nullopt;
    // A counter may stand in front of a date.
    Cursor next = end;
    if (WrittenTime time; next.skipAll(" ") && takeDateAndClock(next, time) && time.form.hasDate && time.form.hasClock)
      return std::nullopt;
    // A whole number with only a space after it may be a count of anything.
    const bool isSetOff = depth_ > 0 || isAmong(end.peek(), ":|") || contains(end.since(cursor_.position()), ".");
    FoundTime result = found(cursor_.position(), end.position(), {});
    result.needsLevel = !isSetOff && c != '@';
    return result;
  }

  // Rules out other numbers that look like a time: a process ID before a time of day, a version, or a device's address.
  [[nodiscard]] bool isPlausible(const WrittenTime& time, std::size_t digits, bool isAfterLetter,
                                 const Cursor& end) const {
    const WrittenTime::Form form = time.form;
    if (isDigit(end.peek()) || (!form.hasDate && end.peek() == ':' && isHexDigit(end.peek(1)) && end.peek(3) == ':'))
      return false;
    if (!form.hasClock) return !isAfterLetter && !hasOtherTokens_ && (digits == 4 || form.hasMonthName);
    if (digits > 8) {
      cursor_.forbidCaching();
      return !hasOtherTokens_ && time.year / 100 == 20;
    }
    if (form.hasDate && !form.hasYear && !form.hasMonthName)
      return time.secondsBegin > 0 && (digits != 4 || isAfterLetter);
    return digits != 6 || !hasOtherTokens_;
  }

  // Skips a token. Returns false if the token shows that the line is a message, which may hold any time.
  bool passToken() {
    const std::string_view token = cursor_.takeWhile([](char c) {
      return !isAmong(c, kSeparators) && !isAmong(c, {"\"\r\n\0", 4});
    });
    if (depth_ == 0) ++tokens_;
    if (levelOfName(token)) return true;
    hasOtherTokens_ = !isEpochLabel(token);
    if (depth_ > 0) return true;
    const WordClass word = classOfWord(token);
    const bool isException = cursor_.peek() == ':' && isExceptionName(token);
    words_ += word == WordClass::kName ? 0 : 1;
    return word != WordClass::kFunction && !isException;
  }

  Cursor cursor_;
  std::optional<GivenTime> given_;
  int depth_ = 0;  // The depth of brackets.
  // The numbers of tokens and of words so far, outside brackets.
  int tokens_ = 0;
  int words_ = 0;
  bool hasOtherTokens_ = false;  // A token other than a level has been seen, inside or outside brackets.
};

}  // namespace

std::optional<FoundTime> findTime(Cursor cursor, std::optional<GivenTime> given) {
  return TimeFinder(cursor, given).run();
}

}  // namespace logmill

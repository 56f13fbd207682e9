#include "format/app/header_scanner.h"

#include <algorithm>
#include <array>

#include "base/text/cursor.h"
#include "base/text/text.h"
#include "format/app/prose.h"
#include "format/multiline.h"
#include "value/time_layout.h"
#include "value/written_time.h"
#include "value/zone_names.h"

namespace logmill {
namespace {

constexpr std::size_t kLongestHeader = 512;

std::uint32_t offsetOf(std::size_t position) { return static_cast<std::uint32_t>(position); }

// One space may be the padding of a level, or of a one-digit day or hour. Any other leading blank is indentation.
bool isIndentedAt(Cursor cursor) {
  if (!cursor.take(" ")) return cursor.peek() == '\t';
  if (isDigit(cursor.peek()))
    return !isAmong(cursor.peek(1), ":/-.") && !(cursor.peek(1) == ' ' && isLetter(cursor.peek(2)));
  return !isCapital(cursor.peek()) || !levelOfWord(cursor.peekWhile(isCapital));
}

// Recognises "java.io.IOException:" and "KeyError:". A message follows these, whatever times and levels it holds.
bool isExceptionLabel(std::string_view word) {
  return word.ends_with(':') && isExceptionName(word.substr(0, word.size() - 1));
}

const KnownLine* knownLineAt(const Cursor& cursor, std::string_view line) {
  for (const KnownLine& known : knownLines()) {
    if (!cursor.startsWith(known.start)) continue;
    cursor.forbidCaching();
    if (contains(firstLineOf(line.substr(0, kLongestHeader)), known.alsoHas)) return &known;
  }
  return nullptr;
}

// Redis starts a line with its process ID, and writes the level as one punctuation mark after the time.
std::optional<Level> takeRedisMark(std::string_view line, const FoundTime& time, Cursor& cursor) {
  constexpr std::array kLevels = {Level::kDebug, Level::kInfo, Level::kNotice, Level::kWarn};
  const bool hasProcess = time.begin > 1 && isDigit(line[line[0] == '[' ? 1 : 0]);
  if (!hasProcess || !time.form.hasMonthName || !isDigit(line[time.begin]) || cursor.peek() != ' ') return std::nullopt;
  const std::size_t index = std::string_view(".-*#").find(cursor.peek(1));
  if (index == kNotFound || cursor.peek(2) != ' ') return std::nullopt;
  cursor.advance(2);
  return kLevels.at(index);
}

// Adds an unknown word to the time if it is spelled like a zone and stands where only a zone would: inside the time's
// brackets, or between the time and a level. The time then cannot be parsed, which stops a query that needs it.
void takeUnknownZone(Cursor& cursor) {
  Cursor after = cursor;
  if (!after.take(" ") || !isCapital(after.peek())) return;
  const std::string_view word = peekZoneWord(after);
  if (!isSpeltLikeZone(word) || levelOfWord(word)) return;
  after.advance(word.size());
  if (!isAmong(after.peek(), "]>") &&
      !(isAmong(after.peek(), " \t") && findLevel(after, LevelContext::kBesideTime).level))
    return;
  cursor = after;
}

// Whether the cursor is at a time of day with seconds, such as 9:05:07 or 09.05.07. An IP address is none.
bool isAtFullClock(Cursor cursor) {
  const std::size_t hourDigits = cursor.takeWhile(isDigit).size();
  const char mark = cursor.peek();
  const auto takePart = [&] { return cursor.take({&mark, 1}) && cursor.takeWhile(isDigit).size() == 2; };
  return hourDigits >= 1 && hourDigits <= 2 && isAmong(mark, ":.") && takePart() && takePart() && cursor.peek() != mark;
}

// Moves from the end of a date to what looks like its clock, and returns false if there is none. One word, such as a
// weekday in another language, may stand between them. After a level, a clock is a part of the message.
bool skipToClock(Cursor& cursor) {
  constexpr std::string_view kMarks = " \t|,;/()[]_-";
  if (cursor.peek() == 'T' && isDigit(cursor.peek(1))) return true;
  if (!cursor.skipAll(kMarks)) return false;
  if (!isDigit(cursor.peek())) {
    const std::string_view word =
        cursor.takeWhile([](char c) { return isLetter(c) || c == '.' || static_cast<signed char>(c) < 0; });
    return !word.empty() && !levelOfWord(word) && cursor.skipAll(kMarks) && isAtFullClock(cursor);
  }
  const std::string_view word = cursor.peekWhile(isAlphanumeric);
  if (word.size() > 2) return word.size() > 3 && word[2] == 'h' && isDigit(word[3]);
  return (cursor.peek(word.size()) == ':' && isAlphanumeric(cursor.peek(word.size() + 1))) || isAtFullClock(cursor);
}

// Moves from the end of a clock's minutes to seconds that are damaged, as in 14:05:x1. Returns false if there are none.
bool skipToSeconds(Cursor& cursor) {
  return cursor.take(":") && isAlphanumeric(cursor.peek()) && isDigit(cursor.peek(1)) &&
         !isAlphanumeric(cursor.peek(2));
}

// Adds to the time what looks like its clock or its seconds, though the lexer left it. The time is then parsed as a
// whole value or is a bad one, and never passes for midnight or for a whole minute.
void takeRestOfClock(Cursor& cursor, WrittenTime::Form& form) {
  Cursor after = cursor;
  if (!(form.hasClock ? form.endsAtMinute && skipToSeconds(after) : skipToClock(after))) return;
  do {
    after.takeWhile(isAlphanumeric);
  } while (isAmong(after.peek(), ":.,") &&
           (isDigit(after.peek(1)) || (after.peek() == ':' && isDigit(after.peek(2)))) && after.takeOneOf(":.,"));
  cursor = after;
  form.hasClock = true;
}

void takeLevel(const FoundLevel& found, LineHeader& header) {
  if (found.level) {
    header.level = found.level;
    header.end = std::max(header.end, offsetOf(found.end));
    return;
  }
  header.unknownLevel = {offsetOf(found.unknownBegin), offsetOf(found.unknownEnd)};
  if (found.objectBegin) header.objectBegin = offsetOf(*found.objectBegin);
}

LineHeader headerAround(const FoundTime& time, std::string_view line, std::size_t& bytesSeen) {
  Cursor cursor(line, bytesSeen, time.clockEnd);
  WrittenTime suffix{.form = time.form};
  takeRestOfClock(cursor, suffix.form);
  takeTimeSuffix(cursor, suffix);
  if (suffix.form.hasClock && !suffix.hasZone()) takeUnknownZone(cursor);
  LineHeader header{.kind = LineKind::kTimed,
                    .level = time.joinedLevel,
                    .hasYear = suffix.form.hasYear,
                    .followsWords = time.followsWords,
                    .time = {time.begin, offsetOf(cursor.position())},
                    .end = offsetOf(cursor.position())};
  if (header.level) return header;
  if ((header.level = takeRedisMark(line, time, cursor))) {
    header.end = offsetOf(cursor.position());
    return header;
  }

  const FoundLevel before =
      time.begin > 1 ? findLevel({line.substr(0, time.begin), bytesSeen}, LevelContext::kBesideTime) : FoundLevel();
  header.level = before.level;
  // Ruby's logger writes the level a second time, after the process ID.
  if (before.level && !before.mayBeName && !cursor.startsWith(" #")) return header;
  const FoundLevel after = findLevel(cursor, LevelContext::kBesideTime);
  if (!before.level || (after.level && !after.mayBeName && !after.isBare)) takeLevel(after, header);
  if (!header.level && header.unknownLevel.empty() && before.unknownBegin <= 1)
    header.unknownLevel = {offsetOf(before.unknownBegin), offsetOf(before.unknownEnd)};
  if (after.isDetail && !header.level) header.kind = LineKind::kDetail;
  return header;
}

// A time in an unknown layout still has many digits, and a level beside those makes the line a record. The record has
// no time, so a query that needs one reports the problem.
void takeLevelBesideDigits(const Cursor& start, std::string_view line, LineHeader& header) {
  constexpr std::size_t kLatestEnd = 64;
  constexpr std::ptrdiff_t kLeastDigits = 6;
  const std::string_view head = firstLineOf(line.substr(0, kLatestEnd));
  if (std::ranges::count_if(head, isDigit) < kLeastDigits) return;
  const FoundLevel found = findLevel(start, LevelContext::kBesideTime);
  // The level may also be the first word, with the time next.
  const bool isFirst = found.end <= head.find_first_of(" \t");
  const std::size_t end = isFirst ? head.find_first_of(" \t", head.find_first_not_of(" \t|-", found.end)) : found.end;
  if (!found.level || found.isBare || std::ranges::count_if(head.substr(0, end), isDigit) < kLeastDigits) return;
  takeLevel(found, header);
  header.followsWords = true;
}

}  // namespace

HeaderScanner::HeaderScanner(std::string_view timeLayout, LevelContext context) : context_(context) {
  if (!timeLayout.empty()) givenLayout_.emplace(TimeLayout(timeLayout).pattern(), Regex::Reads::kBytes);
}

std::optional<FoundTime> HeaderScanner::timeIn(std::string_view line, std::size_t& bytesSeen) {
  if (const CachedTime* const known = times_.find(line)) {
    bytesSeen = std::max(bytesSeen, known->bytesSeen);
    return known->time;
  }
  const Cursor cursor(line, bytesSeen);
  std::optional<GivenTime> given;
  if (std::array<std::string_view, 1> match;
      givenLayout_ && givenLayout_->search(firstLineOf(line.substr(0, kLongestHeader)), match)) {
    given = {between(line.data(), match[0].data()).size(), between(line.data(), endOf(match[0])).size()};
    // The pattern for a layout treats all digits alike, and looks at most two bytes beyond its match.
    bytesSeen = std::max(bytesSeen, given->end + 2);
  }
  // It is not known how far a failed search has looked, so its result cannot be cached.
  if (givenLayout_ && (!given || given->begin > 1)) cursor.forbidCaching();
  std::optional<FoundTime> time = findTime(cursor, given);
  if (!time) return time;
  if (Cursor end(line, bytesSeen, time->clockEnd); given && isAmong(end.peek(), ".,") && isDigit(end.peek(1))) {
    end.advance(1);
    end.takeWhile(isDigit);
    time->clockEnd = offsetOf(end.position());
  }
  times_.remember(line, bytesSeen, {*time, bytesSeen});
  return time;
}

LineHeader HeaderScanner::scanAnew(std::string_view line) {
  std::size_t bytesSeen = 0;
  const Cursor start(line, bytesSeen);
  if (context_ == LevelContext::kLineStart && isIndentedAt(start)) return {};
  if (const KnownLine* const known = knownLineAt(start, line))
    return {.kind = known->kind, .level = known->level, .known = known};

  // A syslog message gets its time from its envelope. If it starts with a level in capitals, nothing more is needed.
  if (context_ == LevelContext::kInMessage && isCapital(start.peek(start.peek() == '[' ? 2 : 1))) {
    const FoundLevel found = findLevel(start, context_);
    if (found.level && !found.mayBeName && found.end > 0 && found.end <= findAmong(line, " \t")) {
      const LineHeader header{.kind = LineKind::kLevelFirst, .level = found.level, .end = offsetOf(found.end)};
      headers_.remember(line, bytesSeen, header);
      return header;
    }
  }

  if (isLetter(start.peek()) && isExceptionLabel(line.substr(0, std::min(line.find(' '), kLongestHeader)))) return {};

  if (const std::optional<FoundTime> time = timeIn(line, bytesSeen)) {
    const LineHeader header = headerAround(*time, line, bytesSeen);
    if (header.level) headers_.remember(line, bytesSeen, header);
    if (header.level || !time->needsLevel) return header;
  }
  LineHeader header;
  takeLevel(findLevel(start, context_), header);
  if (!header.level && context_ == LevelContext::kLineStart) takeLevelBesideDigits(start, line, header);
  if (!header.level) return header;
  // A word such as "Trace:" alone on its line is a heading within a message.
  Cursor rest(line, bytesSeen, header.end);
  const bool hasColon = rest.take(":");
  rest.skipAll(" ");
  if (hasColon && rest.isAtLineEnd()) return {};
  header.kind = LineKind::kLevelFirst;
  return header;
}

LineKind HeaderScanner::kindAnew(std::string_view line) {
  if (line.starts_with("  ")) return LineKind::kText;
  // An occasional full scan is worth its cost, since it may add the header to the cache.
  constexpr std::size_t kMissesForScan = 16;
  const CachedTime* const known = misses_++ % kMissesForScan == 0 ? nullptr : times_.find(line);
  const bool isSure = known != nullptr && !known->time.needsLevel && !contains(line.substr(0, kLongestHeader), ":  ");
  return isSure ? LineKind::kTimed : scanAnew(line).kind;
}

std::string_view withoutLeadingMarks(std::string_view text) {
  const auto skip = [&text](std::string_view bytes) {
    text.remove_prefix(std::min(text.find_first_not_of(bytes), text.size()));
  };
  skip(" \t");
  if (text.starts_with(']') || text.starts_with(')') || text.starts_with('>')) text.remove_prefix(1);
  skip(" \t:,|");
  if (consume(text, "- ") || consume(text, "-- :")) skip(" ");
  consume(text, "\n");
  return text;
}

}  // namespace logmill

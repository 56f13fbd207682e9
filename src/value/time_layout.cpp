#include "value/time_layout.h"

#include <time.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/text/text.h"
#include "value/calendar.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string_view takeAll(std::string_view& text, std::string_view bytes) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(bytes));
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view takeLetters(std::string_view& text) {
  const std::string_view taken = between(text.data(), std::find_if_not(text.data(), endOf(text), isLetter));
  text.remove_prefix(taken.size());
  return taken;
}

// Reads %f, %Z or %s, because strptime lacks %f, ignores %Z, and puts %s in the zone of the process. Returns the number
// of bytes that the conversion takes, or 0 if the text does not match.
std::size_t readOwnConversion(char letter, std::string_view text, WrittenTime& time,
                              std::optional<std::int64_t>& seconds) {
  std::size_t bytesSeen = 0;
  const std::string_view taken = letter == 'Z' ? peekZoneWord({text, bytesSeen}) : takeAll(text, kDigits);
  if (letter == 'Z') time.zoneName = taken;
  if (taken.empty()) return 0;
  if (letter == 'f') time.micros = microsOf(taken);
  if (letter == 's' && taken.size() <= 11) std::from_chars(taken.data(), endOf(taken), seconds.emplace());
  return letter == 's' && !seconds ? 0 : taken.size();
}

// Reads the text that the layout left over. Returns false unless it is empty or a suffix such as a fraction or a zone.
bool readSuffix(std::string_view rest, WrittenTime& time) {
  std::size_t bytesSeen = 0;
  Cursor cursor(rest, bytesSeen);
  if (isAmong(cursor.peek(), ".,") && isDigit(cursor.peek(1))) {
    cursor.advance(1);
    time.micros = microsOf(cursor.takeWhile(isDigit));
  }
  time.form.hasClock = true;
  if (!time.hasZone()) takeTimeSuffix(cursor, time);
  return trim(rest.substr(cursor.position())).empty();
}

// Returns the layout of the text after a date: a time of day, and perhaps a zone.
std::string clockLayoutOf(std::string_view text) {
  constexpr std::array kNumbers = {"%H", "%M", "%S", "%f"};
  std::string layout;
  for (std::size_t numbers = 0; !text.empty();) {
    if (numbers > 0 && text.size() > 2 && contains("+-", text.substr(0, 1))) return layout + "%z";
    if (isDigit(text.front()) && numbers < kNumbers.size()) {
      takeAll(text, kDigits);
      layout += kNumbers.at(numbers++);
    } else if (const std::string_view word = numbers > 0 ? takeLetters(text) : ""; word.empty()) {
      layout += text.front();
      text.remove_prefix(1);
    } else if (equalIgnoringCase(word, "am") || equalIgnoringCase(word, "pm")) {
      if (contains(layout, "%H")) layout[layout.find("%H") + 1] = 'I';
      layout += "%p";
    } else {
      layout += "%Z";
    }
  }
  return layout;
}

}  // namespace

TimeLayout::TimeLayout(std::string_view layout) {
  std::string letters;
  while (!layout.empty()) {
    const std::size_t letter = layout.starts_with('%') ? layout.find_first_not_of("_-^#EO:0123456789", 1) : 0;
    if (letter == kNotFound) break;
    items_.push_back(letter == 0 ? concat(layout[0]) : concat('%', layout[letter]));
    if (letter > 0) letters += layout[letter];
    layout.remove_prefix(letter + 1);
  }
  const auto has = [&letters](std::string_view any) { return letters.find_first_of(any) != kNotFound; };
  hasYear_ = has("YyFDscxC");
  const bool hasDay = has("FDscxj") || (has("mbBh") && has("de")) || (has("UW") && has("aAuw"));
  hasClock_ = has("HIklTRrXsc");
  hasDate_ = hasDay || (hasYear_ && !has("deHIklMSTRrXaAuwUWV"));
}

std::optional<WrittenTime> TimeLayout::read(std::string_view text, int year) const {
  constexpr long kNoOffset = 1L << 30;
  if (!hasDate_) return std::nullopt;
  WrittenTime time;
  std::optional<std::int64_t> seconds;
  // strptime is given copies of the layout and the text, in which | replaces each conversion that is read here.
  std::string layout = hasYear_ ? "" : "%Y ";
  std::string plain = hasYear_ ? std::string(text) : concat(year, " ", text);
  std::tm parts{};
  const auto parsedSize = [&]() -> std::optional<std::size_t> {
    parts = {};
    parts.tm_mday = 1;
    parts.tm_gmtoff = kNoOffset;
    const char* const end = strptime(plain.c_str(), layout.c_str(), &parts);
    return end == nullptr ? std::nullopt : std::optional(between(plain.data(), end).size());
  };
  for (const std::string& item : items_) {
    if (item != "%f" && item != "%Z" && item != "%s") {
      layout += item;
      continue;
    }
    const std::optional<std::size_t> at = parsedSize();
    const std::size_t left = plain.size() - at.value_or(plain.size());
    const std::size_t size =
        readOwnConversion(item[1], text.substr(text.size() - std::min(left, text.size())), time, seconds);
    if (!at || size == 0) return std::nullopt;
    plain.replace(*at, size, 1, '|');
    layout += '|';
  }
  const std::optional<std::size_t> size = parsedSize();
  if (!size) return std::nullopt;
  if (const std::time_t since1970 = seconds.value_or(0); seconds) gmtime_r(&since1970, &parts);
  if (parts.tm_gmtoff != kNoOffset) time.offsetSeconds = static_cast<int>(parts.tm_gmtoff);
  time.year = parts.tm_year + 1900;
  time.month = parts.tm_mon + 1;
  time.day = parts.tm_mday;
  time.hour = parts.tm_hour;
  time.minute = parts.tm_min;
  time.second = parts.tm_sec;
  // strptime takes the 24 of 01/03/24 for the year 24 if the layout has %Y.
  constexpr int kLeastYear = 1000;
  const std::string_view rest = text.substr(text.size() - std::min(plain.size() - *size, text.size()));
  if (time.year < kLeastYear || !readSuffix(rest, time)) return std::nullopt;
  time.form.hasClock = hasClock_;
  return time;
}

std::string TimeLayout::pattern() const {
  constexpr auto kRegexes = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"aAbBhpPZ", "[A-Za-z]+"},
      {"Y", R"(\d{4})"},
      {"dekHIlmMSyCUWV", R"( ?\d\d?)"},
      {"z", R"((?:Z|[-+]\d\d(?::?\d\d)?))"},
      {"FDx", R"(\d+[-/]\d+[-/]\d+)"},
      {"TX", R"(\d\d?:\d\d:\d\d)"},
      {"R", R"(\d\d?:\d\d)"},
      {"r", R"(\d\d?:\d\d:\d\d [AP]M)"},
      {"c", R"(\w+ \w+ +\d+ [\d:]+ \d{4})"},
      {"nt", R"(\s*)"},
      {"%", "%"},
  });
  std::string pattern;
  for (const std::string& item : items_) {
    const auto* regex = std::ranges::find_if(
        kRegexes, [&](const auto& each) { return contains(each.first, item.substr(item.size() - 1)); });
    if (item.size() == 2) {
      pattern += regex == kRegexes.end() ? R"(\d+)" : regex->second;
    } else if (isDigit(item[0])) {
      pattern += R"(\d)";
    } else {
      pattern +=
          item == " " ? " +" : concat(isLetter(item[0]) || !isAscii(item[0]) || isSpace(item[0]) ? "" : "\\", item);
    }
  }
  return pattern;
}

std::vector<std::string> layoutsFor(std::string_view text) {
  std::string_view rest = text = trim(text);
  takeAll(rest, kDigits);
  const std::string_view first = takeAll(rest, "/.-");
  takeAll(rest, kDigits);
  const std::string_view second = rest.starts_with(first) ? takeAll(rest, "/.-") : "";
  const std::size_t lastDigits = takeAll(rest, kDigits).size();
  std::vector<std::string> layouts;
  for (const std::string_view order :
       split(lastDigits == 4 ? "dmY mdY" : (second.empty() ? "dm md" : "ymd dmy mdy"), ' ')) {
    std::string layout = concat('%', order[0], first, '%', order[1],
                                second.empty() ? "" : concat(second, '%', order[2]), clockLayoutOf(rest));
    TimeParser parser(Zone(), layout);
    if (parser.parse(text) || !parser.unknownZone().empty()) layouts.push_back(std::move(layout));
  }
  return layouts;
}

}  // namespace logmill

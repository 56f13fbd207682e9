// Works on finished masks: splits them into words, matches them against patterns, and merges units into wildcards.
#include <algorithm>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/hash.h"
#include "base/text/text.h"
#include "functions/mask.h"
#include "functions/mask_syntax.h"

namespace logmill {
namespace {

using namespace mask_syntax;

bool isUnit(std::string_view word) {
  if (word.size() > 2 && word[word.size() - 2] == '/' && word.back() == 's') word.remove_suffix(2);
  if (word.size() > 2 && word.back() == 's' && isSmallLetter(word[word.size() - 2])) word.remove_suffix(1);
  switch (word.size()) {
    case 1:
      return isAmong(word[0], "smhBKMG%");
    case 2:
      return isAmong(word, {"ns", "us", "ms", "hr", "kB", "KB", "MB", "GB", "TB", "kb", "mb", "gb", "Hz", "bp"});
    case 3:
      return isAmong(word,
                     {"µs", "sec", "min", "day", "KiB", "MiB", "GiB", "TiB", "kHz", "MHz", "GHz", "kbp", "Mbp", "Gbp"});
    case 4:
      return isAmong(word, {"byte", "Byte", "msec", "usec", "nsec", "hour"});
    default:
      return isAmong(word, {"milli", "second", "minute", "nanosecond", "microsecond", "millisecond"});
  }
}

// Each of these two returns the size of such a part at the start of `rest`, which follows a wildcard, or else 0.

std::size_t sizeOfUnit(std::string_view rest) {
  if (!rest.starts_with(' ')) return 0;
  const char* const end =
      std::find_if(rest.data() + 1, endOf(rest), [](char c) { return (kindOf(c) & (kEndsWord | kColon | kDot)) != 0; });
  const std::string_view after = between(end, endOf(rest));
  const bool isName = after.starts_with('=') || (after.size() > 1 && after[0] == '.' && after[1] != ' ');
  return !isName && isUnit(between(rest.data() + 1, end)) ? between(rest.data(), end).size() : 0;
}

// An aside only adds detail, and may be absent. One with no value, or with many words, tells events apart.
std::size_t sizeOfAside(std::string_view rest) {
  constexpr std::size_t kLongestAside = 48;
  constexpr std::size_t kMostWords = 2;
  const std::size_t open = rest.starts_with(' ') ? 1 : 0;
  if (open == rest.size() || !isAmong(rest[open], "([{")) return 0;
  const std::size_t size = findAmong(rest.substr(0, kLongestAside).substr(open + 1), "()[]{}");
  const std::size_t close = open + 1 + size;
  if (size == kNotFound || rest[close] != rest[open] + (rest[open] == '(' ? 1 : 2)) return 0;
  const std::string_view inside = rest.substr(open + 1, close - open - 1);
  std::size_t words = 0;
  for (MaskWords all(inside); words <= kMostWords;) {
    const std::string_view word = all.next().text;
    if (word.empty()) return inside.empty() || contains(inside, kWildcard) ? close + 1 : 0;
    words += word == kWildcard || isUnit(word) ? 0 : (rest[open] == '(' ? 1 : kMostWords + 1);
  }
  return 0;
}

// Returns the size of the comparison sign at the end of the text. In `<ann@example.com>` the bracket is no sign.
std::size_t sizeOfSign(std::string_view before, std::string_view after) {
  std::size_t start = before.size();
  while (start > 0 && isAmong(before[start - 1], "<>=~")) --start;
  const std::string_view sign = before.substr(start);
  const bool standsAlone = start == 0 || before[start - 1] == ' ' || before[start - 1] == '(';
  return standsAlone && isAmong(sign, {"<", ">", "<=", ">=", "~"}) && !after.starts_with('>') ? sign.size() : 0;
}

std::size_t absorbOnce(std::span<char> mask) {
  std::string_view rest(mask.data(), mask.size());
  char* out = mask.data();
  const char* valueEnd = nullptr;
  const auto keep = [&](std::size_t size) {
    if (out != rest.data()) std::memmove(out, rest.data(), size);
    out += size;
    rest.remove_prefix(size);
  };
  for (std::size_t at = 0; (at = rest.find(kWildcard)) != kNotFound;) {
    keep(at);
    rest.remove_prefix(kWildcard.size());
    out -= sizeOfSign(between(valueEnd != nullptr ? valueEnd - 1 : mask.data(), out), rest);
    if (valueEnd != nullptr && joinsValues(between(valueEnd, out))) {
      out -= out - valueEnd;
    } else {
      valueEnd = out = std::ranges::copy(kWildcard, out).out;
    }
    while (const std::size_t size = std::max(sizeOfUnit(rest), sizeOfAside(rest))) rest.remove_prefix(size);
  }
  keep(rest.size());
  return static_cast<std::size_t>(out - mask.data());
}

}  // namespace

bool mask_syntax::isOutcomeWord(std::string_view word) {
  static const TextSet kOutcomes = {
      "start", "stop",     "begin", "end",     "open",    "close",      "up",      "down",    "on",     "off",
      "ok",    "done",     "error", "failure", "success", "successful", "timeout", "reset",   "lost",   "sent",
      "found", "complete", "ready", "enable",  "disable", "add",        "remove",  "create",  "delete", "update",
      "read",  "write",    "get",   "set",     "put",     "post",       "send",    "receive", "enter",  "exit"};
  if (!std::ranges::all_of(word, isLetter)) return false;
  std::string lower(word);
  for (char& letter : lower) letter = lowerAscii(letter);
  return (word.size() > 4 && (lower.ends_with("ed") || lower.ends_with("ing"))) || kOutcomes.contains(lower);
}

bool MaskWords::Word::mayVary() const { return !text.empty() && !namesEvent && !isOutcomeWord(text); }

MaskWords::Word MaskWords::next() {
  const std::string_view mask = rest_;
  const auto parts = [](char byte) { return (kindOf(byte) & (kBlank | kMark | kColon)) != 0; };
  const char* start = mask.data();
  while (start < endOf(mask) && (parts(*start) || *start == '.') && !between(start, endOf(mask)).starts_with(kWildcard))
    ++start;
  std::string_view word = between(start, endOf(mask));
  if (word.starts_with(kWildcard)) {
    word = word.substr(0, kWildcard.size());
  } else {
    word = between(start, std::find_if(start, endOf(mask), parts));
    // A name may have a number of its own, as in cpu(3).
    if (between(endOf(word), endOf(mask)).starts_with("(<*>)") && !word.empty())
      word = {start, word.size() + kWildcard.size() + 2};
    while (word.size() > 1 && endsSentence(word.back())) word.remove_suffix(1);
  }
  rest_ = between(endOf(word), endOf(mask));
  const std::string_view marks = between(mask.data(), start);
  const bool isPlain = !word.empty() && word != kWildcard && !marks.ends_with('[') && !marks.ends_with('(');
  isInException_ |= word == kExceptionMark;
  return {marks, word, isInException_ || (isPlain && !std::exchange(hasNamedEvent_, true))};
}

bool fitsPattern(std::string_view mask, std::string_view pattern) {
  for (MaskWords ofMask(mask), ofPattern(pattern);;) {
    const MaskWords::Word own = ofMask.next();
    const MaskWords::Word wanted = ofPattern.next();
    if (wanted.text.empty() && own.text == kExceptionMark) return own.marks == concat(wanted.marks, " ");
    if (own.marks != wanted.marks || (own.text != wanted.text && (wanted.text != kWildcard || !own.mayVary())))
      return false;
    if (own.text.empty()) return true;
  }
}

// One event may give its value as `3 ms`, `1.2 s`, `<1 ms` or `2048 bytes (2.0 KB)`. All of these become one wildcard.
// The pass is repeated, because it may leave so little in a bracket that the bracket is now an aside.
std::size_t absorbUnits(std::span<char> mask) {
  for (std::size_t size = 0; (size = absorbOnce(mask)) < mask.size();) mask = mask.first(size);
  return mask.size();
}

}  // namespace logmill

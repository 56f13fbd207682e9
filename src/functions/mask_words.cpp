// Splits masks into words, and matches them against patterns.
#include <algorithm>
#include <string>
#include <utility>

#include "base/hash.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/mask.h"
#include "functions/mask_syntax.h"

namespace logmill {

using namespace mask_syntax;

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

}  // namespace logmill

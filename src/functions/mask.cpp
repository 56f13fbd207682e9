// A message is split into words at blanks and punctuation marks. A word is masked as a value if it has a digit, is a
// path, a URL or an address, is alone in quotes, follows `=`, or is one of a few words that change while the event
// stays the same. Adjacent values become one wildcard, so that a list or a date has the same mask at any length.
#include "functions/mask.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "functions/exceptions.h"
#include "functions/mask_syntax.h"

namespace logmill {
namespace {

using namespace mask_syntax;

constexpr std::size_t kLongestMask = 1000;
constexpr std::size_t kLongestWord = 100;

// Skips lower-case letters. They are most of a message, so they are tested eight at a time, which avoids a branch for
// each letter that could be mispredicted.
const char* pastSmallLetters(const char* at, const char* end) {
  for (; at < end; at += sizeof(std::uint64_t)) {
    const auto bytes = load<std::uint64_t>(at);
    const std::uint64_t low = bytes & (0x7f * kEachByte);
    const std::uint64_t others =
        (bytes | ~(low + (0x80 - 'a') * kEachByte) | (low + (0x7f - 'z') * kEachByte)) & (0x80 * kEachByte);
    if (others != 0) return std::min(end, at + std::countr_zero(others) / 8);
  }
  return end;
}

// Returns whether a word with no digits is still a value: a day, a month, a boolean, null, a hex ID or a long word.
[[gnu::always_inline]] inline bool isValueWord(std::string_view word) {
  if (word.size() == 3 && word[0] <= 'Z') {
    return isAmong(word, {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun",
                          "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"});
  }
  if (word.size() == 4 || word.size() == 5) {
    const char first = lowerAscii(word[0]);
    return (first == 't' || first == 'f' || first == 'n') &&
           (equalIgnoringCase(word, "true") || equalIgnoringCase(word, "false") || word == "null");
  }
  return word.size() > kLongestWord || (word.size() >= 8 && std::ranges::all_of(word, isHexDigit));
}

// Returns whether the word is a time zone, which changes with the season.
bool isZone(std::string_view word) {
  if (word.size() > 4 || (word.back() != 'T' && word.back() != 'C')) return false;
  return isAmong(word, {"UTC", "GMT", "BST", "CET", "CEST", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT"});
}

// A single slash inside a word does not make it a path, because `and/or` and `I/O` are ordinary words.
bool isPathOrAddress(std::string_view word) {
  if (word.starts_with('/') || word.starts_with("./") || word.starts_with("../") || word.starts_with("~/")) return true;
  const std::size_t at = word.find('@');
  return std::ranges::count(word, '/') > 1 || contains(word, "\\") ||
         (at != kNotFound && at > 0 && at + 1 < word.size());
}

bool isHostName(std::string_view word) {
  const std::size_t dot = word.rfind('.');
  if (dot == kNotFound || dot == 0) return false;
  const std::string_view ending = word.substr(dot + 1);
  const bool isCountry = ending.size() == 2 && ending[0] >= 'a' && ending[1] >= 'a' && word.find('.') < dot;
  return isCountry ||
         isAmong(ending, {"com", "net", "org", "edu", "gov", "io", "local", "internal", "localdomain", "example"});
}

class Masker {
 public:
  explicit Masker(std::string_view message) : at_(message.data()), end_(endOf(message)) {
    while (at_ < end_ && (kindOf(*at_) & (kBlank | kLineEnd)) != 0) ++at_;
  }

  std::string_view run() {
    while (at_ < end_ && out_ < buffer_.data() + kLongestMask) {
      const unsigned kind = kindOf(*at_);
      if ((kind & kEndsWord) == 0) {
        takeWord();
        if (next() == ' ' && out_ > buffer_.data() && out_[-1] != ' ') *out_++ = *at_++;
      } else if (kind == kBlank) {
        ++at_;
        if (out_ > buffer_.data() && out_[-1] != ' ') *out_++ = ' ';
      } else if (kind == kMark) {
        takeMark();
      } else if (kind == kIdeograph) {
        put(between(at_, std::min(at_ + 3, end_)));
        at_ += 3;
      } else {
        break;
      }
    }
    return trim({buffer_.data(), absorbUnits(std::span(buffer_.data(), out_))});
  }

 private:
  [[nodiscard]] char next() const { return at_ < end_ ? *at_ : '\n'; }

  // Appends the text, within limits, because the pieces of one long word could together overflow the buffer.
  void put(std::string_view text) {
    if (out_ < buffer_.data() + kLongestMask) out_ = copyPadded(text.substr(0, kLongestWord), out_);
  }

  // Returns whether only a few separators stand between the last wildcard and `position` in the output.
  [[nodiscard]] bool followsValue(const char* position) const {
    return valueEnd_ != nullptr && position >= valueEnd_ && joinsValues(between(valueEnd_, position));
  }

  void putValue() {
    if (followsValue(out_)) {
      out_ = valueEnd_;
    } else if (out_ < buffer_.data() + kLongestMask) {
      valueEnd_ = out_ = std::ranges::copy(kWildcard, out_).out;
    }
  }

  void takeWord() {
    const char* const start = at_;
    unsigned kinds = 0;
    for (;;) {
      at_ = pastSmallLetters(at_, end_);
      for (unsigned kind = 0; at_ < end_ && ((kind = kindOf(*at_)) & kEndsWord) == 0; ++at_) kinds |= kind;
      if (next() != '\'' || at_ + 1 >= end_ || !isLetter(at_[1])) break;
      ++at_;  // The apostrophe is part of the word, as in can't.
    }
    const std::string_view word = between(start, at_);
    if ((kinds & kPathMark) != 0 && next() == '=' && contains(word, "?")) return takeQuery();
    if (kinds > kDigit) return putMarkedWord(word, kinds);
    putPlainWord(word, kinds == kDigit && !isName(word));
  }

  // Masks the rest of a URL, starting from within its query string.
  void takeQuery() {
    while ((kindOf(next()) & (kBlank | kLineEnd)) == 0 && !isAmong(*at_, "\"'`)]>")) ++at_;
    putValue();
  }

  // Returns whether a word with digits names a key or a function, such as sha256= or jk2_init(), and so is not an ID.
  [[nodiscard]] bool isName(std::string_view word) const {
    return (next() == '=' || next() == '(') && endOf(word) == at_ && isLetter(word[0]) &&
           std::ranges::count_if(word, isDigit) <= 3;
  }

  void putPlainWord(std::string_view word, bool isValue) {
    isValue || (isValueWord(word) && next() != '=') || (isZone(word) && followsValue(out_)) ? putValue() : put(word);
  }

  // Splits a word at colons and runs of dots, unless it is a single value that has them, such as an address or a URL.
  void putMarkedWord(std::string_view word, unsigned kinds) {
    const char* const end = endOf(word);
    while (!word.empty() && endsSentence(word.back())) word.remove_suffix(1);
    const std::string_view ending = between(endOf(word), end);
    const auto isOfAddress = [](char c) { return isHexDigit(c) || c == ':' || c == '.'; };
    const bool isDrivePath = word.size() > 2 && word[1] == ':' && word[2] == '\\';
    const bool followsKey = word.starts_with(':') && !word.starts_with("::");
    if (((kinds & kDigit) != 0 && !followsKey && std::ranges::all_of(word, isOfAddress)) ||
        ((kinds & kPathMark) != 0 && (contains(word, "://") || word.starts_with('/') || isDrivePath) &&
         !word.empty())) {
      putValue();
    } else if ((kinds & (kDot | kPathMark)) == 0 && !word.empty() && std::ranges::find(word, ':') == word.end()) {
      putPlainWord(word, (kinds & kDigit) != 0);
    } else {
      while (!word.empty()) {
        const std::string_view piece = word.substr(0, std::min(word.find(':'), word.find("..", 1)));
        word.remove_prefix(piece.size());
        const bool hasDigit = (kinds & kDigit) != 0 && std::ranges::any_of(piece, isDigit) && !isName(piece);
        if (!piece.empty())
          putPlainWord(piece, hasDigit || ((kinds & kPathMark) != 0 && isPathOrAddress(piece)) || isHostName(piece));
        const char* const nextPiece =
            std::find_if(word.data(), endOf(word), [](char c) { return c != '.' && c != ':'; });
        put(between(word.data(), nextPiece).substr(0, 3));
        word = between(nextPiece, endOf(word));
      }
    }
    put(ending.substr(0, 3));
  }

  void takeMark() {
    const char mark = *at_++;
    if (mark == '\x1b') return skipColour();
    if (mark == '<' && between(at_, end_).starts_with("*>")) {
      at_ += 2;
      return putValue();
    }
    if ((mark == '"' || mark == '\'' || mark == '`') && takeQuotedWord(mark)) return;
    *out_++ = mark;
    if (mark == '=' && out_ - buffer_.data() > 1 && next() != '=' && next() != '>' && out_[-2] != '=' &&
        out_[-2] != '<' && out_[-2] != '!' && (out_[-2] != '>' || out_ - 1 == valueEnd_))
      isOutcomeNext() ? takeWord() : takeAssigned();
  }

  void skipColour() {
    if (next() != '[') return;
    for (++at_; isDigit(next()) || next() == ';';) ++at_;
    if (isLetter(next())) ++at_;
  }

  // Returns whether the word after `=` is an outcome, as in status=bounced. Such a word is not masked.
  [[nodiscard]] bool isOutcomeNext() const {
    if (!isLetter(next())) return false;
    const std::string_view before = between(buffer_.data(), out_ - 1);
    if (!before.ends_with("status") && !before.ends_with("result") && !before.ends_with("outcome")) return false;
    const char* const end = std::find_if_not(at_, end_, isLetter);
    return (end == end_ || (kindOf(*end) & kEndsWord) != 0) && isOutcomeWord(between(at_, end));
  }

  // Masks a single word in quotes, unless it is the key of a JSON member. Returns false if there is no such word.
  bool takeQuotedWord(char quote) {
    const std::string_view rest = between(at_, end_).substr(0, kLongestWord);
    const auto ends = [quote](char c) { return c == quote || c == ' ' || c == '\n' || (quote == '`' && c == '\''); };
    const auto size = static_cast<std::size_t>(std::ranges::find_if(rest, ends) - rest.begin());
    if (size == rest.size() || kindOf(rest[size]) != kMark) return false;
    const bool opens = out_ == buffer_.data() || (kindOf(out_[-1]) & (kBlank | kMark | kColon)) != 0;
    if (!opens || (size > 0 && kindOf(rest[0]) == kMark && rest[0] != '{' && rest[0] != '<')) return false;
    const bool isKey = quote == '"' && rest.substr(size + 1).starts_with(':') && out_ > buffer_.data() &&
                       isAmong(out_[out_[-1] == ' ' ? -2 : -1], "{,");
    *out_++ = quote;
    isKey ? put(rest.substr(0, size)) : putValue();
    *out_++ = rest[size];
    at_ += size + 1;
    return true;
  }

  // Masks the value after `=`, which may be empty. It runs to a blank or the end of its list, past quotes and brackets.
  void takeAssigned() {
    if (out_[-2] == ' ' && next() == ' ') {
      *out_++ = ' ';
      while (next() == ' ') ++at_;
    }
    if (const char quote = next(); quote == '"' || quote == '\'') {
      for (++at_; next() != quote && next() != '\n';
           at_ += next() == '\\' && at_ + 1 < end_ && at_[1] != '\n' ? 2 : 1) {
      }
      if (next() == quote) ++at_;
    } else {
      for (std::size_t depth = 0; next() != '\n'; ++at_) {
        if ((kindOf(*at_) & (kBlank | kMark)) == 0) continue;
        if (depth == 0 && kindOf(*at_) == kBlank) break;
        const bool closes = isAmong(*at_, ")]}>");
        if (depth == 0 && (closes || isAmong(*at_, ",;|\"'"))) break;
        depth += isAmong(*at_, "([{<") ? 1 : (closes ? -1 : 0);
      }
    }
    putValue();
  }

  const char* at_;
  const char* end_;
  std::array<char, kLongestMask + 2 * kLongestWord + kPadding> buffer_;
  char* out_ = buffer_.data();
  char* valueEnd_ = nullptr;
};

}  // namespace

std::string_view maskOf(std::string_view message, Arena& scratch) { return scratch.copy(Masker(message).run()); }

Transform masking() {
  return [ofFirst = eachText(maskOf)](Columns arguments, Rows rows, Column& out, Arena& scratch) mutable {
    ofFirst(arguments, rows, out, scratch);
    for (const Row row : rows) {
      const ExceptionTypes types = exceptionIn(arguments, row, scratch);
      if (types.thrown.empty() || out.tags[row] != Tag::kText) continue;
      std::string mask(out.texts[row]);
      for (const std::string_view type : {types.thrown, types.cause}) {
        if (!contains(out.texts[row], type)) mask += concat(" ", kExceptionMark, " ", type.substr(0, 2 * kLongestWord));
      }
      out.texts[row] = scratch.copy(mask);
    }
  };
}

}  // namespace logmill

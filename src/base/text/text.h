// Small helpers for byte strings and ASCII characters. None of them depends on the locale.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/limits.h"
#include "base/rows.h"

namespace logmill {

inline constexpr std::size_t kNotFound = std::string_view::npos;

inline constexpr std::array<char, 2 * kPadding> kNoBytes{};
// An empty text that is followed by kPadding readable bytes, as every text in a batch must be. A plain "" is not.
inline constexpr std::string_view kEmpty(kNoBytes.data(), 0);

// In a debug build, reads the last byte of the text's padding, so that a sanitizer reports padding that is missing.
inline void assertPadded([[maybe_unused]] std::string_view text) {
#ifndef NDEBUG
  assert(text.data() != nullptr);
  [[maybe_unused]] const volatile char last = text.data()[text.size() + kPadding - 1];
#endif
}

// Returns whether the text is one of the ways in which logs write a missing value: empty, `-` or `\N`.
inline bool isMissing(std::string_view value) {
  // The first byte is tested before the size, because it is far easier to predict.
  return value.empty() || (value[0] == '-' ? value.size() == 1 : value[0] == '\\' && value == "\\N");
}

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
constexpr bool isCapital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool isSmallLetter(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool isAlphanumeric(char c) { return isLetter(c) || isDigit(c); }
constexpr bool isHexDigit(char c) { return isDigit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'f'); }
constexpr bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool isAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr char lowerAscii(char c) { return isCapital(c) ? static_cast<char>(c | ' ') : c; }

constexpr bool isDigits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return isDigit(c); });
}

constexpr bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNotFound; }

constexpr bool isAmong(char c, std::string_view bytes) { return std::ranges::find(bytes, c) != bytes.end(); }
constexpr bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Returns the offset of the first of `bytes` in the text, or kNotFound. For a few constant bytes, it is several times
// faster than find_first_of, which calls memchr for each byte of the text.
constexpr std::size_t findAmong(std::string_view text, std::string_view bytes) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (isAmong(text[at], bytes)) return at;
  }
  return kNotFound;
}

// Returns whether `word` is in `list`, which holds words separated by spaces.
constexpr bool isListed(std::string_view word, std::string_view list) {
  for (std::size_t at = word.empty() ? kNotFound : list.find(word); at != kNotFound; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

constexpr bool equalIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lowerAscii(x) == lowerAscii(y); });
}

// Returns whether the text is how SQL and JSON spell a missing value.
constexpr bool isNull(std::string_view text) { return equalIgnoringCase(text, "null"); }

constexpr std::string_view between(const char* begin, const char* end) {
  return {begin, static_cast<std::size_t>(end - begin)};
}

constexpr const char* endOf(std::string_view text) { return text.data() + text.size(); }

// Returns whether `part` is not empty, and lies within the memory of `whole`.
constexpr bool isPartOf(std::string_view part, std::string_view whole) {
  return !part.empty() && !std::less()(part.data(), whole.data()) && !std::less()(endOf(whole), endOf(part));
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

// Removes `prefix` from the start of `text` if it is there, and returns whether it was.
// Unlike `starts_with`, this compares a constant prefix with no call.
[[gnu::always_inline]] constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || std::char_traits<char>::compare(text.data(), prefix.data(), prefix.size()) != 0)
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns what stands before the first `separator` (everything, if there is none), and removes both from `text`.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// Concatenates strings, characters and integers, which it writes in decimal: concat("line ", 7) is "line 7".
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find(separator); at != kNotFound; at = text.find(separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

// Returns the text with replace(part) in place of each part. The parts lie in the text, in order of their starts, and
// one that starts inside an earlier one is passed over.
template <typename Replace>
std::string withReplaced(std::string_view text, const std::vector<std::string_view>& parts, Replace replace) {
  std::string out;
  const char* copied = text.data();
  for (const std::string_view part : parts) {
    if (part.data() < copied) continue;
    out.append(between(copied, part.data())).append(replace(part));
    copied = endOf(part);
  }
  return out.append(between(copied, endOf(text)));
}

template <typename Texts>
std::string join(const Texts& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) text.append(&part == std::data(parts) ? "" : separator).append(part);
  return text;
}

}  // namespace logmill

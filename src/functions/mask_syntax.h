// The classes of bytes and words that are used both to make masks and to split them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace logmill::mask_syntax {

// The class of a byte. Those up to kPathMark continue a word, and a word's class is the union of its bytes' classes.
enum ByteKind : std::uint8_t {
  kLetter = 0,
  kDigit = 1,
  kDot = 2,
  kColon = 4,
  kPathMark = 8,
  kBlank = 16,
  kMark = 32,
  kIdeograph = 64,  // The first byte of an ideograph, a kana or a Hangul syllable.
  kLineEnd = 128,
};
inline constexpr unsigned kEndsWord = kBlank | kMark | kIdeograph | kLineEnd;

inline constexpr std::array<std::uint8_t, 256> kKinds = [] {
  std::array<std::uint8_t, 256> kinds{};
  const auto set = [&kinds](std::string_view bytes, ByteKind kind) {
    for (const char byte : bytes) kinds[static_cast<unsigned char>(byte)] = kind;
  };
  set("0123456789", kDigit);
  set(".", kDot);
  set(":", kColon);
  set("/\\@", kPathMark);
  set(" \t\r\v\f", kBlank);
  set("=,;()[]{}<>|\"'`\x1b", kMark);
  set("\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed\xef", kIdeograph);
  set("\n", kLineEnd);
  return kinds;
}();

constexpr unsigned kindOf(char byte) { return kKinds[static_cast<unsigned char>(byte)]; }

constexpr bool endsSentence(char c) { return c == '.' || c == ':' || c == '!' || c == '?'; }

// Returns whether the text between two values is so little that they are one, as the parts of a list or a date are.
constexpr bool joinsValues(std::string_view text) {
  return text.size() <= 3 && std::ranges::all_of(text, [](char c) {
           return c == ' ' || c == ',' || c == ':' || c == '-' || c == '.' || c == '|';
         });
}

// Returns whether the word names an action or an outcome, as `opened` and `down` do.
bool isOutcomeWord(std::string_view word);

}  // namespace logmill::mask_syntax

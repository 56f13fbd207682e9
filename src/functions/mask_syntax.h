// What the making of masks and the reading of them agree on.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace logmill::mask_syntax {

// What a byte is. The first few go on within a word, and a word has the union of its bytes' kinds.
enum ByteKind : std::uint8_t {
  kLetter = 0,
  kDigit = 1,
  kDot = 2,
  kColon = 4,
  kPathMark = 8,
  kBlank = 16,
  kMark = 32,
  kIdeograph = 64,  // the first byte of one, or of a kana or a syllable of Hangul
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

// Such as `opened` and `down`.
bool saysWhatHappened(std::string_view word);

}  // namespace logmill::mask_syntax

// Tests whether a text contains certain bytes, eight bytes at a time (SWAR). The text needs no padding.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace logmill {

inline constexpr std::uint64_t kEachByte = 0x0101010101010101;

// `bytesBelow` and `bytesEqual` return a word in which some byte has its top bit set if, and only if, a byte matches.
constexpr std::uint64_t bytesBelow(std::uint64_t word, std::uint8_t limit) {
  return (word - limit * kEachByte) & ~word;
}
constexpr std::uint64_t bytesEqual(std::uint64_t word, std::uint8_t byte) {
  return bytesBelow(word ^ byte * kEachByte, 1);
}

// Returns the index of the word's first byte that is `byte`, or 8 if there is none.
constexpr std::size_t firstByteEqual(std::uint64_t word, std::uint8_t byte) {
  return static_cast<std::size_t>(std::countr_zero(bytesEqual(word, byte) & 0x80 * kEachByte)) / 8;
}

// `test` must return a word as `bytesBelow` does. The words that it is given may overlap, so it may see a byte twice.
template <typename Test>
bool anyBytePasses(std::string_view text, Test test) {
  const char* const data = text.data();
  const std::size_t size = text.size();
  std::uint64_t passed = 0;
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) passed |= test(load<std::uint64_t>(data + at));
    passed |= test(load<std::uint64_t>(data + size - 8));
  } else if (size >= 4) {
    passed = test(std::uint64_t{load<std::uint32_t>(data)} << 32 | load<std::uint32_t>(data + size - 4));
  } else if (size > 0) {
    const auto byteAt = [data](std::size_t at) -> std::uint64_t { return static_cast<std::uint8_t>(data[at]); };
    passed = test(byteAt(0) * (kEachByte << 16) | byteAt(size / 2) << 8 | byteAt(size - 1));
  }
  return (passed & 0x80 * kEachByte) != 0;
}

inline bool isAllAscii(std::string_view text) {
  if (text.size() < 32) return !anyBytePasses(text, [](std::uint64_t word) { return word; });
  // Longer steps mean fewer different lengths of the loop, which the CPU must predict.
  const auto bitsAt = [text](std::size_t at) {
    const auto words = load<std::array<std::uint64_t, 4>>(text.data() + at);
    return words[0] | words[1] | words[2] | words[3];
  };
  std::uint64_t bits = bitsAt(text.size() - 32);
  for (std::size_t at = 0; at + 32 < text.size(); at += 32) bits |= bitsAt(at);
  return (bits & 0x80 * kEachByte) == 0;
}

template <char... kBytes>
bool hasAnyOf(std::string_view text) {
  return anyBytePasses(text, [](std::uint64_t word) { return (bytesEqual(word, kBytes) | ...); });
}

}  // namespace logmill

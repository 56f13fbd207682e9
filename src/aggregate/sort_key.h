// Encodes values as bytes that sort as the values do. No encoding is a prefix of another, so they can be concatenated.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace logmill {

inline constexpr std::size_t kLongestSortable = 1 + sizeof(Int128);

// Encodes `value` at `to`, and returns the end of the encoding. It may overwrite all of kLongestSortable bytes.
inline char* putSortable(Int128 value, char* to) {
  const auto bits = static_cast<Uint128>(value);
  const Uint128 size = value < 0 ? ~bits : bits;
  const auto high = static_cast<std::uint64_t>(size >> 64);
  const auto low = static_cast<std::uint64_t>(size);
  const int bytes = static_cast<int>((high != 0 ? 64 + std::bit_width(high) : std::bit_width(low)) + 7) / 8;
  *to = static_cast<char>(value < 0 ? 0x7f - bytes : 0x80 + bytes);
  const Uint128 first = bits << (8 * (16 - bytes) & 127);
  store(to + 1, __builtin_bswap64(static_cast<std::uint64_t>(first >> 64)));
  store(to + 1 + sizeof high, __builtin_bswap64(static_cast<std::uint64_t>(first)));
  return to + 1 + bytes;
}

inline void appendSortable(std::string& out, Int128 value) {
  std::array<char, kLongestSortable> bytes;
  out.append(bytes.data(), static_cast<std::size_t>(putSortable(value, bytes.data()) - bytes.data()));
}

inline Int128 readSortable(ByteReader& in) {
  const int lengthByte = in.fixed<std::uint8_t>();
  Uint128 bits = lengthByte < 0x80 ? ~Uint128{0} : 0;
  for (const char byte : in.bytes(lengthByte < 0x80 ? 0x7f - lengthByte : lengthByte - 0x80))
    bits = bits << 8 | static_cast<std::uint8_t>(byte);
  return static_cast<Int128>(bits);
}

// A time is encoded in eight bytes.
inline std::uint64_t sortableTime(std::int64_t time) {
  return __builtin_bswap64(static_cast<std::uint64_t>(time) ^ std::uint64_t{1} << 63);
}

inline std::int64_t readSortableTime(const char* from) {
  return static_cast<std::int64_t>(__builtin_bswap64(load<std::uint64_t>(from)) ^ std::uint64_t{1} << 63);
}

inline void appendSortable(std::string& out, std::string_view text) {
  for (std::size_t nul = text.find('\0'); nul != std::string_view::npos; nul = text.find('\0')) {
    out.append(text.substr(0, nul + 1)).append("\xff");
    text.remove_prefix(nul + 1);
  }
  out.append(text).append(2, '\0');
}

// Inverts the bytes of `out` from index `from` on, so that the values encoded there sort in descending order.
inline void reverseOrder(std::string& out, std::size_t from) {
  for (; from < out.size(); ++from) out[from] = static_cast<char>(~out[from]);
}

}  // namespace logmill

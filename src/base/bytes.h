// Encodes integers and strings as bytes, for keys, spill files and stored results. Every encoding is little-endian.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace logmill {

static_assert(std::endian::native == std::endian::little);

using Int128 = __int128;
using Uint128 = unsigned __int128;

// `load` and `store` read and write a value at an address that need not be aligned.
template <typename Value>
Value load(const char* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename Value>
void store(char* to, const Value& value) {
  std::memcpy(to, &value, sizeof value);
}

template <typename Value>
void appendFixed(std::string& out, const Value& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline void appendVarint(std::string& out, Uint128 value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

// Appends a varint in zigzag encoding, which keeps small negative numbers short.
inline void appendSigned(std::string& out, Int128 value) {
  appendVarint(out, (static_cast<Uint128>(value) << 1) ^ static_cast<Uint128>(value >> 127));
}

inline void appendString(std::string& out, std::string_view text) {
  appendVarint(out, text.size());
  out += text;
}

// `putSize` and `copyPadded` build a key in place. Each returns the end of what it wrote.
inline constexpr std::size_t kLongestSizeBytes = 5;

inline char* putSize(std::size_t size, char* to) {
  for (; size >= 0x80; size >>= 7) *to++ = static_cast<char>(size | 0x80);
  *to = static_cast<char>(size);
  return to + 1;
}

// Reads what `putSize` wrote in this process, and moves past it.
inline std::size_t takeSize(const char*& from) {
  std::size_t size = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(*from++);
    size |= static_cast<std::size_t>(byte & 0x7f) << shift;
    if (byte < 0x80) [[likely]]
      return size;
  }
}

// Both `text` and `to` must have padding, because a short text is copied with a fixed size, which avoids a call.
inline char* copyPadded(std::string_view text, char* to) {
  constexpr std::size_t kShort = 48;
  if (text.size() <= kShort) {
    // The two may overlap, and GCC would make a call for memmove.
    store(to, load<std::array<char, kShort>>(text.data()));
  } else {
    std::memcpy(to, text.data(), text.size());
  }
  return to + text.size();
}

// Both texts must have padding, because short ones are compared with a fixed size.
inline bool areEqualPadded(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || a.size() > sizeof(Uint128) || a.empty()) return a == b;
  return (load<Uint128>(a.data()) ^ load<Uint128>(b.data())) << 8 * (sizeof(Uint128) - a.size()) == 0;
}

// Thrown when stored bytes do not hold what their reader expects.
class DamagedBytes : public std::runtime_error {
 public:
  DamagedBytes() : std::runtime_error("stored data is damaged") {}
};

// Reads what the append functions wrote. Throws DamagedBytes rather than run past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view bytes(std::size_t size) {
    if (size > rest_.size()) throw DamagedBytes();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename Value>
  Value fixed() {
    return load<Value>(bytes(sizeof(Value)).data());
  }

  template <typename Value = std::uint64_t>
  Value varint() {
    // Most varints fit 64 bits, and shifts of 64 bits are far cheaper than shifts of 128.
    std::uint64_t low = 0;
    unsigned shift = 0;
    for (; shift < 63; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      low |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return low;
    }
    for (Value value = low; shift < 8 * sizeof(Value); shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= static_cast<Value>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw DamagedBytes();
  }

  Int128 signedVarint() {
    const auto zigzag = varint<Uint128>();
    return static_cast<Int128>((zigzag >> 1) ^ -(zigzag & 1));
  }

  std::string_view string() { return bytes(varint()); }

  // Reads an enumerator, and throws if it is greater than `last`.
  template <typename Enum>
  Enum choice(Enum last) {
    const std::uint64_t value = varint();
    if (value > static_cast<std::uint64_t>(last)) throw DamagedBytes();
    return static_cast<Enum>(value);
  }

 private:
  std::string_view rest_;
};

}  // namespace logmill

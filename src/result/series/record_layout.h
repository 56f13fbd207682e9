// How a Series stage holds a record in its sorter.
//
// The bytes are the series' key, the time if order matters, the record's place in the input, and its carried values.
// They sort by all that comes before the values, or only by the series' key if order does not matter.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/text/text.h"
#include "value/column.h"

namespace logmill {

// A record's place in the input. The numbers are big-endian, so that places sort by their bytes.
struct InputPlace {
  std::uint32_t file = 0;
  std::uint32_t chunk = 0;
  std::uint32_t line = 0;  // It counts from 1 in the chunk.
  std::uint32_t item = 0;  // With --each, it counts the items of the line.

  static std::uint32_t swapped(std::uint64_t number) { return __builtin_bswap32(static_cast<std::uint32_t>(number)); }
  [[nodiscard]] bool isInChunkOf(const InputPlace& other) const { return file == other.file && chunk == other.chunk; }
  [[nodiscard]] bool isInLineOf(const InputPlace& other) const { return isInChunkOf(other) && line == other.line; }
};

// A carried value starts with a byte that holds its tag, and perhaps this flag. With a number, it says that all 128
// bits follow, and not 64. With a text, it says that it stood in JSON without quotes.
inline constexpr std::uint8_t kCarriedFlag = 0x80;
inline constexpr std::size_t kLongestCarriedHead = 1 + sizeof(Decimal);

// The text of a bad value is the cause. Both `to` and the text must have padding.
inline char* putCarriedText(Tag tag, std::string_view text, bool isUnquoted, char* to) {
  *to = static_cast<char>(static_cast<std::uint8_t>(tag) | (isUnquoted ? kCarriedFlag : 0));
  return copyPadded(text, putSize(text.size(), to + 1));
}

inline char* putCarriedNumber(Tag tag, Decimal number, char* to) {
  const bool isWide = static_cast<std::int64_t>(number) != number;
  *to = static_cast<char>(static_cast<std::uint8_t>(tag) | (isWide ? kCarriedFlag : 0));
  store(to + 1, number);
  return to + 1 + (isWide ? sizeof(Decimal) : sizeof(std::int64_t));
}

// Reads a value into a row of a column, and returns its end. An unquoted text gets the number 1.
inline const char* readCarried(const char* from, Column& out, Row row) {
  const auto head = static_cast<std::uint8_t>(*from++);
  const auto tag = static_cast<Tag>(head & ~kCarriedFlag);
  const bool hasFlag = (head & kCarriedFlag) != 0;
  if (tag == Tag::kNumber || tag == Tag::kTime) {
    out.setNumber(row, hasFlag ? load<Decimal>(from) : load<std::int64_t>(from), tag);
    out.texts[row] = kEmpty;
    return from + (hasFlag ? sizeof(Decimal) : sizeof(std::int64_t));
  }
  ByteReader in({from, kLongestSizeBytes});
  const std::size_t size = in.varint();
  out.setNumber(row, hasFlag ? 1 : 0, tag);
  out.texts[row] = {in.rest().data(), size};
  return endOf(out.texts[row]);
}

}  // namespace logmill

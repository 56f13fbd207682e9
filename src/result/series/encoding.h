// How a Series stage holds a record in its sorter.
//
// The sort key is two bytes of a hash, the series' key, the time if order matters, and the record's position in the
// input. The payload is a byte with the size of that position, and then the carried values.
#pragma once

#include <cstdint>
#include <string_view>

#include "aggregate/sort_key.h"
#include "base/bytes.h"
#include "base/text/text.h"
#include "value/column.h"

namespace logmill {

inline constexpr std::size_t kSeriesHashBytes = sizeof(std::uint16_t);

// A record's position in the input. It is encoded as its four numbers, in a form that sorts as they do.
struct InputPosition {
  static constexpr std::size_t kLongest = 4 * kLongestSortable;

  std::uint64_t file = 0;
  std::uint64_t chunk = 0;
  std::uint64_t line = 0;  // It counts from 1 in the chunk.
  std::uint64_t item = 0;  // With --each, it counts the items of the line.

  static InputPosition of(std::string_view encoded) {
    ByteReader in(encoded);
    const auto next = [&in] { return static_cast<std::uint64_t>(readSortable(in)); };
    return {next(), next(), next(), next()};
  }
  [[nodiscard]] bool isInChunkOf(const InputPosition& other) const {
    return file == other.file && chunk == other.chunk;
  }
  [[nodiscard]] bool isInLineOf(const InputPosition& other) const { return isInChunkOf(other) && line == other.line; }
};

// A carried value starts with a byte that holds its tag and these flags.
enum CarriedFlags : std::uint8_t {
  kCarriedTagBits = 0x0f,
  kCarriedWide = 0x20,      // The number has 128 bits, and not 64.
  kCarriedUnquoted = 0x40,  // The text stood in JSON without quotes.
  kCarriedInKey = 0x80,     // Nothing follows, since the value is the series' first key or the time in the sort key.
};
inline constexpr std::size_t kLongestCarriedHead = 1 + sizeof(Decimal);

inline char* putCarriedHead(Tag tag, unsigned flags, char* to) {
  *to = static_cast<char>(static_cast<unsigned>(tag) | flags);
  return to + 1;
}

// The text of a bad value is the cause. Both `to` and the text must have padding.
inline char* putCarriedText(Tag tag, unsigned flags, std::string_view text, char* to) {
  return copyPadded(text, putSize(text.size(), putCarriedHead(tag, flags, to)));
}

inline char* putCarriedNumber(Tag tag, Decimal number, char* to) {
  const bool isWide = static_cast<std::int64_t>(number) != number;
  store(to = putCarriedHead(tag, isWide ? kCarriedWide : 0, to), number);
  return to + (isWide ? sizeof(Decimal) : sizeof(std::int64_t));
}

// Reads a value into a row of a column, and returns its end. An unquoted text gets the number 1.
inline const char* readCarried(const char* from, std::string_view seriesKey, Column& out, Row row) {
  const auto head = static_cast<std::uint8_t>(*from++);
  const auto tag = static_cast<Tag>(head & kCarriedTagBits);
  const bool isInKey = (head & kCarriedInKey) != 0;
  if (tag == Tag::kNumber || tag == Tag::kTime) {
    const bool isWide = (head & kCarriedWide) != 0;
    out.setNumber(row,
                  isInKey ? secondsOf(readSortableTime(endOf(seriesKey)))
                          : (isWide ? load<Decimal>(from) : load<std::int64_t>(from)),
                  tag);
    out.texts[row] = kEmpty;
    return isInKey ? from : from + (isWide ? sizeof(Decimal) : sizeof(std::int64_t));
  }
  const char* text = isInKey ? seriesKey.data() + kSeriesHashBytes : from;
  const std::size_t size = takeSize(text);
  out.setNumber(row, (head & kCarriedUnquoted) != 0 ? 1 : 0, tag);
  out.texts[row] = {text, size};
  return isInKey ? from : text + size;
}

}  // namespace logmill

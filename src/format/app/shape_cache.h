// Caches answers that depend only on how a text starts, and not on which digits it has there.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/text/text.h"

namespace logmill {

// A log has few such shapes, so nearly every line is settled by comparing a few words.
template <typename Answer>
class ShapeCache {
 public:
  // Null if no shape fits. The result lasts until the next `remember`.
  const Answer* find(std::string_view text) {
    if (text.size() < kWordBytes) return nullptr;
    // Which shape comes next cannot be predicted. The high bits of a text's first bytes, alike in all digits, hint it.
    const std::uint64_t highBits = load<std::uint64_t>(text.data()) & 0xf0f0f0f0f0f0f0f0;
    std::uint8_t& hint = hints_[highBits * 0x9e3779b97f4a7c15 >> 56];
    if (shapes_[hint].fits(text)) [[likely]]
      return &shapes_[hint].answer;
    for (hint = 0; hint < count_; ++hint) {
      if (shapes_[hint].fits(text)) return &shapes_[hint].answer;
    }
    hint = 0;
    return nullptr;
  }

  // The answer holds for any text whose first `size` bytes have this shape. Once it is full it is sparing, in case
  // there are no end of shapes.
  void remember(std::string_view text, std::size_t size, const Answer& answer) {
    constexpr std::size_t kMissesToReplace = 32;
    const bool isFull = count_ == shapes_.size();
    if (size > text.size() || text.size() < kWordBytes || size > kMostWords * kWordBytes ||
        (isFull && ++misses_ % kMissesToReplace != 0))
      return;
    Shape& shape = shapes_[isFull ? misses_ / kMissesToReplace % shapes_.size() : count_++];
    shape = {std::max(size, kWordBytes), (size + kWordBytes - 1) / kWordBytes, {}, answer};
    for (std::size_t i = 0; i < shape.wordCount; ++i) {
      Word& word = shape.words[i];
      word.offset = std::min(i * kWordBytes, shape.size - kWordBytes);
      for (std::size_t byte = 0; byte < kWordBytes && word.offset + byte < size; ++byte) {
        const char c = text[word.offset + byte];
        word.bytes |= std::uint64_t{static_cast<std::uint8_t>(isDigit(c) ? '0' : c)} << 8 * byte;
        word.sixes |= std::uint64_t{isDigit(c) ? 6U : 0U} << 8 * byte;
        word.fixedBits |= std::uint64_t{isDigit(c) ? 0xf0U : 0xffU} << 8 * byte;
      }
    }
  }

 private:
  static constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
  static constexpr std::size_t kMostWords = 12;

  // A digit differs from '0' only in its low bits, and by so little that adding six to that stays within them.
  struct Word {
    std::size_t offset;
    std::uint64_t bytes;  // with '0' for each digit
    std::uint64_t sixes;
    std::uint64_t fixedBits;

    [[nodiscard]] bool fits(std::string_view text) const {
      const std::uint64_t difference = load<std::uint64_t>(text.data() + offset) ^ bytes;
      return ((difference | (difference + sixes)) & fixedBits) == 0;
    }
  };

  struct Shape {
    std::size_t size = SIZE_MAX;  // so that an unused one fits nothing
    std::size_t wordCount = 0;
    std::array<Word, kMostWords> words{};
    Answer answer{};

    [[nodiscard]] bool fits(std::string_view text) const {
      if (text.size() < size) return false;
      for (std::size_t i = 0; i < wordCount; ++i) {
        if (!words[i].fits(text)) return false;
      }
      return true;
    }
  };

  std::array<Shape, 8> shapes_{};
  std::size_t count_ = 0;
  std::array<std::uint8_t, 256> hints_{};
  std::size_t misses_ = 0;
};

}  // namespace logmill

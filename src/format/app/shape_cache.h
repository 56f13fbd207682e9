// Caches answers that depend only on how a text starts, and not on which digits it has there.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/text/text.h"

namespace logmill {

// A log has few such shapes, so nearly every line is settled by comparing two vectors. Every text has its padding.
template <typename Answer>
class ShapeCache {
 public:
  // Null if no shape fits. The result lasts until the next `remember`.
  const Answer* find(std::string_view text) {
    if (text.size() < shortest_) return nullptr;
    // Which shape comes next cannot be predicted. Most differ at their start or near their end, so those bytes hint it.
    const std::uint64_t start = load<std::uint64_t>(text.data()) & 0xf0f0f0f0f0f0f0f0;
    const std::uint64_t end = lettersIn(load<std::uint64_t>(text.data() + shortest_ - kLeastBytes));
    std::uint8_t& hint = hints_[(start * 31 + end) * 0x9e3779b97f4a7c15 >> 56];
    if (shapes_[hint].fits(text)) [[likely]]
      return &shapes_[hint].answer;
    return search(text, hint);
  }

  // The answer holds for any text whose first `size` bytes have this shape. Once it is full it is sparing, in case
  // there are no end of shapes.
  void remember(std::string_view text, std::size_t size, const Answer& answer) {
    constexpr std::size_t kMissesToReplace = 32;
    const bool isFull = count_ == shapes_.size();
    if (size > text.size() || text.size() < kLeastBytes || size > kMostVectors * sizeof(Vector) ||
        (isFull && ++misses_ % kMissesToReplace != 0))
      return;
    Shape& shape = shapes_[isFull ? misses_ / kMissesToReplace % shapes_.size() : count_++];
    shape = {.size = std::max(size, kLeastBytes), .answer = answer};
    shortest_ = std::ranges::min_element(shapes_, {}, &Shape::size)->size;
    for (std::size_t at = 0; at < kMostVectors * sizeof(Vector); ++at) {
      Range& range = shape.ranges[at / sizeof(Vector)];
      const char c = at < size ? text[at] : '\0';
      range.least[at % sizeof(Vector)] = static_cast<std::uint8_t>(isDigit(c) ? '0' : c);
      range.width[at % sizeof(Vector)] = at >= size ? UINT8_MAX : (isDigit(c) ? 9 : 0);
    }
  }

 private:
  using Vector = std::uint8_t __attribute__((vector_size(16)));

  static constexpr std::size_t kLeastBytes = sizeof(std::uint64_t);
  static constexpr std::size_t kMostVectors = 6;

  // The values that each of some bytes may have.
  struct Range {
    Vector least{};
    Vector width{};

    [[nodiscard]] auto misfitsIn(const char* bytes) const { return load<Vector>(bytes) - least > width; }
  };

  struct Shape {
    std::size_t size = SIZE_MAX;  // so that an unused one fits nothing
    Answer answer{};
    std::array<Range, kMostVectors> ranges{};

    [[nodiscard]] bool fits(std::string_view text) const {
      if (text.size() < size) return false;
      auto misfits = ranges[0].misfitsIn(text.data()) | ranges[1].misfitsIn(text.data() + sizeof(Vector));
      for (std::size_t i = 2; i * sizeof(Vector) < size; ++i)
        misfits |= ranges[i].misfitsIn(text.data() + i * sizeof(Vector));
      const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(misfits);
      return (halves[0] | halves[1]) == 0;
    }
  };

  // Keeps the letters, and of the other bytes only the bits that are alike in all digits.
  static std::uint64_t lettersIn(std::uint64_t word) {
    return word & (0xf0f0f0f0f0f0f0f0 | (word >> 6 & 0x0101010101010101) * 0x0f);
  }

  [[gnu::noinline]] const Answer* search(std::string_view text, std::uint8_t& hint) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (!shapes_[i].fits(text)) continue;
      hint = static_cast<std::uint8_t>(i);
      return &shapes_[i].answer;
    }
    return nullptr;
  }

  std::array<Shape, 12> shapes_{};
  std::size_t count_ = 0;
  std::size_t shortest_ = SIZE_MAX;
  std::array<std::uint8_t, 256> hints_{};
  std::size_t misses_ = 0;
};

}  // namespace logmill

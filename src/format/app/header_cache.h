// A cache for the results of scanning line headers. Two lines share a result if they start alike, apart from which
// digits they have.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/text/byte_ranges.h"
#include "base/text/text.h"

namespace logmill {

// A log has few distinct headers, so nearly every lookup compares only two vectors. Every text must be padded.
template <typename Answer>
class HeaderCache {
 public:
  // Returns null if no entry fits. The result is valid until the next `remember`.
  const Answer* find(std::string_view text) {
    if (text.size() < shortest_) return nullptr;
    // The next entry cannot be predicted. Most entries differ at their start or near their end, so a hash of those
    // bytes picks the entry to try first.
    const std::uint64_t start = load<std::uint64_t>(text.data()) & 0xf0f0f0f0f0f0f0f0;
    const std::uint64_t end = lettersIn(load<std::uint64_t>(text.data() + shortest_ - kLeastBytes));
    std::uint8_t& hint = hints_[(start * 31 + end) * 0x9e3779b97f4a7c15 >> 56];
    if (entries_[hint].fits(text)) [[likely]]
      return &entries_[hint].answer;
    return search(text, hint);
  }

  // Stores the answer for all texts whose first `size` bytes match these, with any digits. A full cache replaces an
  // entry only now and then, in case the log has endless different headers.
  void remember(std::string_view text, std::size_t size, const Answer& answer) {
    constexpr std::size_t kMissesToReplace = 32;
    const bool isFull = count_ == entries_.size();
    if (size > text.size() || text.size() < kLeastBytes || size > kMostVectors * ByteRanges::kBytes ||
        (isFull && ++misses_ % kMissesToReplace != 0))
      return;
    Entry& entry = entries_[isFull ? misses_ / kMissesToReplace % entries_.size() : count_++];
    entry = {.size = std::max(size, kLeastBytes), .answer = answer};
    shortest_ = std::ranges::min_element(entries_, {}, &Entry::size)->size;
    for (std::size_t at = 0; at < kMostVectors * ByteRanges::kBytes; ++at) {
      ByteRanges& range = entry.ranges[at / ByteRanges::kBytes];
      const char c = at < size ? text[at] : '\0';
      range.least[at % ByteRanges::kBytes] = static_cast<std::uint8_t>(isDigit(c) ? '0' : c);
      range.width[at % ByteRanges::kBytes] = at >= size ? UINT8_MAX : (isDigit(c) ? 9 : 0);
    }
  }

 private:
  static constexpr std::size_t kLeastBytes = sizeof(std::uint64_t);
  static constexpr std::size_t kMostVectors = 6;

  struct Entry {
    std::size_t size = SIZE_MAX;  // An unused entry fits no text.
    Answer answer{};
    std::array<ByteRanges, kMostVectors> ranges{};

    [[nodiscard]] bool fits(std::string_view text) const {
      if (text.size() < size) return false;
      auto misfits = ranges[0].misfitsIn(text.data()) | ranges[1].misfitsIn(text.data() + ByteRanges::kBytes);
      for (std::size_t i = 2; i * ByteRanges::kBytes < size; ++i)
        misfits |= ranges[i].misfitsIn(text.data() + i * ByteRanges::kBytes);
      return ByteRanges::isZero(misfits);
    }
  };

  // Keeps the letters in the word. Of the other bytes, it keeps only the bits that all digits share.
  static std::uint64_t lettersIn(std::uint64_t word) {
    return word & (0xf0f0f0f0f0f0f0f0 | (word >> 6 & 0x0101010101010101) * 0x0f);
  }

  [[gnu::noinline]] const Answer* search(std::string_view text, std::uint8_t& hint) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (!entries_[i].fits(text)) continue;
      hint = static_cast<std::uint8_t>(i);
      return &entries_[i].answer;
    }
    return nullptr;
  }

  std::array<Entry, 12> entries_{};
  std::size_t count_ = 0;
  std::size_t shortest_ = SIZE_MAX;
  std::array<std::uint8_t, 256> hints_{};
  std::size_t misses_ = 0;
};

}  // namespace logmill

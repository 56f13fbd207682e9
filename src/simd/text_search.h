// Searches for bytes and literals, built on the kernels.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/limits.h"
#include "base/rows.h"
#include "simd/kernels.h"

namespace logmill {

// Finds all bytes of a set at once, so that a parser can go from one to the next without a loop over those between.
class ByteFinder {
 public:
  explicit ByteFinder(const ByteSet& set) : set_(set) {}

  // Returns the offsets of the set's bytes in a padded text, followed by `last`. They are valid until the next call.
  const std::uint32_t* offsetsIn(std::string_view text, std::size_t last) {
    if (text.size() + kPadding >= capacity_) {
      capacity_ = 2 * (text.size() + kPadding);
      offsets_ = std::make_unique_for_overwrite<std::uint32_t[]>(capacity_);  // NOLINT(modernize-avoid-c-arrays)
    }
    offsets_[findBytes_(set_, text, offsets_.get())] = static_cast<std::uint32_t>(last);
    return offsets_.get();
  }

 private:
  ByteSet set_;
  decltype(Kernels::findBytes) findBytes_ = kernels().findBytes;
  std::unique_ptr<std::uint32_t[]> offsets_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch it all
  std::size_t capacity_ = 0;
};

// Keeps the rows whose text contains the literal in any letter case. It may keep others too, such as non-ASCII texts.
void keepMayHold(std::string_view literal, const Texts& texts, Selection& rows);

}  // namespace logmill

// Searches for bytes and literals, built on the kernels.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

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

// Finds where a text may hold one of a few ASCII literals, in any letter case, either as it is or once its escapes and
// colour codes have been decoded. It may find other places too, but they depend only on the bytes there.
class LiteralSearch {
 public:
  // There must be from one to kMostLiterals literals.
  explicit LiteralSearch(std::vector<std::string> literals);

  // Returns the first such offset in a padded text, or kNotFound. The newlines before it are added to `lines`.
  std::size_t find(std::string_view text, std::uint64_t& lines) const;
  [[nodiscard]] bool finds(std::string_view text) const;
  // Keeps the rows in whose text it finds something.
  void narrow(const Texts& texts, Selection& rows) const;

 private:
  [[nodiscard]] bool hidesPartOfLiteral(std::string_view text) const;

  std::vector<std::string> literals_;
  ByteSet wanted_;  // The ASCII characters that matter if they are written as an escape.
  decltype(Kernels::findLiterals) findLiterals_ = kernels().findLiterals;
};

}  // namespace logmill

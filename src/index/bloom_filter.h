// A Bloom filter answers whether a set may hold a value, from a few bits for each. It never answers no for a value that
// is in the set. This is the split-block kind (Putze, Sanders and Singler, 2007), which keeps a value's bits together.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace logmill {

class BloomFilter {
 public:
  // Makes an empty filter of between half of `bytes` and all of it.
  explicit BloomFilter(std::size_t bytes);

  // The hashes must be evenly spread over all of their bits.
  void add(std::span<const std::uint64_t> hashes);
  [[nodiscard]] bool mayHold(std::uint64_t hash) const;

  // Gives up the room that the values do not need, and any above `mostBytes`. Call it once, after the last `add`.
  void shrink(std::size_t mostBytes);

  void encode(std::string& out) const;
  // Throws DamagedBytes.
  static BloomFilter decode(ByteReader& reader);

 private:
  using Block = std::array<std::uint32_t, 8>;

  // A hash chooses one of `slots_` slots, which is a power of two. Until the filter shrinks, each has its own block.
  std::uint64_t slots_;
  std::vector<Block> blocks_;
};

}  // namespace logmill

// Packs several values of any types into one text, so that an aggregate such as `first` can keep them together.
#pragma once

#include <string_view>

#include "base/arena.h"
#include "base/bytes.h"
#include "functions/transform.h"
#include "value/column.h"

namespace logmill {

// The first argument is packed as a text, and packs sort by it. The others keep their tags, even if they are bad.
Transform pack();

// Reads the values of a pack in order: call `first` once, then `next`. Throws DamagedBytes if the pack is invalid.
class Unpacker {
 public:
  explicit Unpacker(std::string_view packed) : in_(packed) {}

  std::string_view first(Arena& room);
  Value next();

 private:
  ByteReader in_;
};

}  // namespace logmill

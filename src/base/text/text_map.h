// Hash containers of strings that can be searched with a view.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/checksum.h"
#include "base/text/text.h"

namespace logmill {

struct TextHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the library's name
  std::size_t operator()(std::string_view text) const { return checksum(text, processSeed()); }
};

// Hash containers of strings that can be searched with a string_view.
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;
using TextSet = std::unordered_set<std::string, TextHash, std::equal_to<>>;

// Adds `wanted` to `taken` and returns it. If the name is already taken, it gets the first free suffix of _2, _3, ...
inline std::string takeUnusedName(std::string_view wanted, TextSet& taken) {
  std::string name(wanted);
  for (int copy = 2; !taken.insert(name).second; ++copy) name = concat(wanted, "_", copy);
  return name;
}

}  // namespace logmill

// Hash functions, and hash containers of strings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/text/text.h"

namespace logmill {

// Returns the XXH3 hash, which is the same on every machine and in every release, so it may be stored.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

// Returns a seed that is secret and new in each process, so that nobody can prepare keys that collide in a hash table.
std::uint64_t processSeed();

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

#pragma once

#include <cstdint>
#include <string_view>

namespace logmill {

// Returns the XXH3 hash, which is the same on every machine and in every release, so it may be stored.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

// Returns a seed that is secret and new in each process, so that nobody can prepare keys that collide in a hash table.
std::uint64_t processSeed();

}  // namespace logmill

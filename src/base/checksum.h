#pragma once

#include <cstdint>
#include <string_view>

namespace logmill {

// XXH3, which is the same on every machine and in every release, so it may be stored.
std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

// Secret, and new for each run, so that nobody can prepare keys that collide in our hash tables.
std::uint64_t processSeed();

}  // namespace logmill

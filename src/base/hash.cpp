#include "base/hash.h"

#include <sys/auxv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace logmill {

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t processSeed() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address of the 16 random bytes that the kernel gives each process.
  static const std::uint64_t seed = checksum({reinterpret_cast<const char*>(getauxval(AT_RANDOM)), 16});
  return seed;
}

}  // namespace logmill

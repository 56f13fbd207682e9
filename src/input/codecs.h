// The compression libraries, behind one interface.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/limits.h"
#include "base/parallel.h"

namespace logmill {

// The memory that one decoding helper thread may use.
inline constexpr std::size_t kHelperMemory = 48 * kMiB;

class Codec {
 public:
  enum class Step : std::uint8_t { kMore, kMemberDone, kCorrupt, kOutOfMemory };

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  virtual void startMember() = 0;
  // Moves `in` and `out` past what was read and written. `in` is empty at the end of the archive, or if a pipe pauses.
  virtual Step decode(std::string_view& in, std::span<char>& out) = 0;
};

// Returns "gzip", "deflate", "zstd", "bzip2" or "xz" from a file's first few hundred bytes, or else an empty string.
std::string_view compressionOf(std::string_view start);
// Returns whether more bytes could show a file to be compressed, although its `start` already holds a whole line.
bool mayProveCompressed(std::string_view start);

// If the codec's library can use threads, it gets one for each permit that is free in `helpers`, which may be null.
std::unique_ptr<Codec> makeCodec(std::string_view compression, Semaphore* helpers);

}  // namespace logmill

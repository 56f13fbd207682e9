// The compression libraries, behind one interface.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/limits.h"
#include "base/semaphore.h"

namespace logmill {

// What a thread that helps to decode may use.
inline constexpr std::size_t kHelperMemory = 48 * kMiB;

class Codec {
 public:
  enum class Step : std::uint8_t { kMore, kMemberDone, kCorrupt, kOutOfMemory };

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  virtual void startMember() = 0;
  // Moves `in` and `out` past what it read and wrote. `in` is empty at the end of the archive, or when a pipe pauses.
  virtual Step decode(std::string_view& in, std::span<char>& out) = 0;
};

// "gzip", "deflate", "zstd", "bzip2" or "xz", from the first few hundred bytes; empty for anything else.
std::string_view compressionOf(std::string_view start);
// Whether more bytes could change that answer for a start that has a whole line.
bool mayProveCompressed(std::string_view start);

// A library that has threads of its own takes one for each pass that it can get from `helpers`, which may be null.
std::unique_ptr<Codec> makeCodec(std::string_view compression, Semaphore* helpers);

}  // namespace logmill

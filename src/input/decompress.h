// Recognizes and decompresses archives.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/parallel.h"
#include "input/stream.h"

namespace logmill {

// The memory that one decoding helper thread may use.
inline constexpr std::size_t kHelperMemory = 48 * kMiB;

// Returns "gzip", "deflate", "zstd", "bzip2" or "xz" from a file's first few hundred bytes, or else an empty string.
std::string_view compressionOf(std::string_view start);
// Returns whether more bytes could show a file to be compressed, although its `start` already holds a whole line.
bool mayProveCompressed(std::string_view start);

// Returns the decompressed content of an archive with any number of members. Zeros after a member are padding. If the
// archive is truncated or corrupt, reading throws an Error that names the file. If the library can use threads, it gets
// one for each permit that is free in `helpers`.
std::unique_ptr<Stream> decompress(std::string_view compression, std::unique_ptr<PeekStream> archive,
                                   const std::string& fileName, Semaphore* helpers = nullptr);

}  // namespace logmill

// Decodes archives on helper threads.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/file.h"
#include "base/parallel.h"
#include "input/stream.h"

namespace logmill {

// Like `decompress`, for a regular file from offset `start`. It uses a thread for each permit that it can get from
// `helpers`. The file and `helpers` must outlive the stream.
std::unique_ptr<Stream> decompressInParallel(std::string_view compression, const File& file, std::uint64_t start,
                                             Semaphore& helpers);

// Wraps a decoder, which runs a third slower if threads take turns at it. Once they do, `inner` gets its own thread if
// `helpers` has a permit. `inner` must never block for long, and `helpers` must outlive the stream.
std::unique_ptr<Stream> readAheadIfShared(std::unique_ptr<Stream> inner, Semaphore& helpers);

}  // namespace logmill

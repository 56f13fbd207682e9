#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/file.h"
#include "base/semaphore.h"
#include "input/stream.h"

namespace logmill {

// As `decompress`, for a regular file from `start` on, with a thread for each pass that it can get from `helpers`. The
// file and the gate must outlive the stream.
std::unique_ptr<Stream> decompressInParallel(std::string_view compression, const File& file, std::uint64_t start,
                                             Semaphore& helpers);

}  // namespace logmill

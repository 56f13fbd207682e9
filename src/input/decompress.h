#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/parallel.h"
#include "input/codecs.h"
#include "input/stream.h"

namespace logmill {

// Returns the decompressed content of an archive with any number of members. Zeros after a member are padding. If the
// archive is truncated or corrupt, reading throws an Error that names the file.
std::unique_ptr<Stream> decompress(std::string_view compression, std::unique_ptr<PeekStream> archive,
                                   const std::string& fileName, Semaphore* helpers = nullptr);

}  // namespace logmill

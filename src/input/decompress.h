#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/semaphore.h"
#include "input/codecs.h"
#include "input/stream.h"

namespace logmill {

// The content of an archive of any number of members. Zeros after a member are padding. An archive that is cut or
// corrupt throws an Error that names the file.
std::unique_ptr<Stream> decompress(std::string_view compression, std::unique_ptr<PeekStream> archive,
                                   const std::string& fileName, Semaphore* helpers = nullptr);

}  // namespace logmill

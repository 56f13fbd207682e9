// A stream that a thread of its own reads ahead.
#pragma once

#include <memory>

#include "base/semaphore.h"
#include "input/stream.h"

namespace logmill {

// For a decoder, which runs a third slower if threads take turns at it. `inner` gets a thread, for a pass from
// `helpers`, once they do. It must never wait long for its bytes. The gate must outlive the stream.
std::unique_ptr<Stream> readAheadIfShared(std::unique_ptr<Stream> inner, Semaphore& helpers);

}  // namespace logmill

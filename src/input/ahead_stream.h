// A stream that is read ahead by a thread of its own.
#pragma once

#include <memory>

#include "base/parallel.h"
#include "input/stream.h"

namespace logmill {

// Wraps a decoder, which runs a third slower if threads take turns at it. Once they do, `inner` gets its own thread if
// `helpers` has a permit. `inner` must never block for long, and `helpers` must outlive the stream.
std::unique_ptr<Stream> readAheadIfShared(std::unique_ptr<Stream> inner, Semaphore& helpers);

}  // namespace logmill

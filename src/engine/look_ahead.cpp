#include "engine/look_ahead.h"

#include <algorithm>
#include <string_view>

namespace logmill {

// A worker waits for those that have the earlier stretches, so that the findings are noted in order, and its chunk is
// likely to be the lines in its cache.
void LookAhead::lookOverNextStretch(LineReader& reader, const Framer& framer, std::unique_lock<std::mutex>& readLock) {
  const std::uint64_t offset = std::max(stretchesEnd_, reader.offset());
  const std::string_view lines = reader.linesAhead(offset - reader.offset(), stretchesGiven_ - stretchesDone_ + 1);
  stretchesEnd_ = offset + lines.size();
  if (lines.empty()) return;
  const std::uint64_t turn = stretchesGiven_++;
  readLock.unlock();
  const std::size_t plainSize = framer.plainSize(lines);
  turns_.await(turn);
  readLock.lock();
  if (offset != plainEnd_) plainStart_ = offset;
  plainEnd_ = offset + plainSize;
  ++stretchesDone_;
  turns_.advance();
}

}  // namespace logmill

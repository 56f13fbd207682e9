// Spares a file's framer most of its work, which it would do under the file's lock: each worker first looks over a
// stretch of the lines ahead, without the lock, for how many of them are plain.
#pragma once

#include <cstdint>
#include <mutex>

#include "base/parallel.h"
#include "format/framer.h"
#include "input/line_reader.h"

namespace logmill {

// Call it under the file's lock.
class LookAhead {
 public:
  // It lets go of the lock meanwhile.
  void lookOverNextStretch(LineReader& reader, const Framer& framer, std::unique_lock<std::mutex>& readLock);

  // How many bytes from there on are known to be plain.
  [[nodiscard]] std::uint64_t plainSizeAt(std::uint64_t offset) const {
    return plainStart_ <= offset && offset < plainEnd_ ? plainEnd_ - offset : 0;
  }

 private:
  std::uint64_t stretchesGiven_ = 0;
  std::uint64_t stretchesDone_ = 0;
  std::uint64_t stretchesEnd_ = 0;
  TicketLock turns_;
  std::uint64_t plainStart_ = 0;
  std::uint64_t plainEnd_ = 0;
};

}  // namespace logmill

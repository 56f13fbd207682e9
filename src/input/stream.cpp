#include "input/stream.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"

namespace logmill {

std::string_view PeekStream::peek(std::size_t least) {
  constexpr std::size_t kSmallestRead = 8 * kKiB;
  while (held_.size() - dropped_ < least && !ended_) {
    held_.erase(0, std::exchange(dropped_, 0));
    const std::size_t had = held_.size();
    // Reads grow with use, so that a glance at a file is cheap and a decoder is fed in large steps.
    held_.resize(std::max({least, had + kSmallestRead, std::min(2 * held_.capacity(), 128 * kKiB)}));
    std::size_t got = 0;
    try {
      got = inner_->read(held_.data() + had, held_.size() - had);
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    held_.resize(had + got);
    ended_ = got == 0;
  }
  return std::string_view(held_).substr(dropped_);
}

std::uint64_t PeekStream::dropNuls() {
  std::uint64_t total = 0;
  for (std::string_view next = peek(1); next.starts_with('\0'); next = peek(1)) {
    const std::size_t run = std::min(next.find_first_not_of('\0'), next.size());
    drop(run);
    total += run;
  }
  return total;
}

void PeekStream::checkEnd() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::size_t PeekStream::read(char* to, std::size_t size) {
  if (dropped_ < held_.size()) {
    const std::size_t copied = held_.copy(to, size, dropped_);
    dropped_ += copied;
    return copied;
  }
  checkEnd();
  return ended_ ? 0 : inner_->read(to, size);
}

}  // namespace logmill

#include "input/stream.h"

#include <poll.h>

#include "base/error.h"
#include "base/limits.h"

namespace logmill {

std::size_t LiveStream::read(char* to, std::size_t size) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr auto kPatience = 400ms;
  constexpr auto kLeastWait = 100ms;  // This keeps repeated calls on a silent pipe cheap.
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(pauseAt_.value_or(Clock::now()) - Clock::now());
  const auto wait = awaitedLines_ > 0 && pauseAt_ ? std::max(left, 0ms) : std::max(left, kLeastWait);
  if (pollfd input{file_.descriptor(), POLLIN, 0}; poll(&input, 1, static_cast<int>(wait.count())) <= 0) {
    if (pauseAt_) awaitedLines_ = 0;
    throw Paused();
  }
  const std::size_t got = file_.readSome(to, size);
  if (awaitedLines_ > 0)
    awaitedLines_ -= std::min(awaitedLines_, static_cast<std::size_t>(std::count(to, to + got, '\n')));
  if (awaitedLines_ == 0 || !pauseAt_) pauseAt_ = Clock::now() + kPatience;
  return got;
}

std::string_view PeekStream::peek(std::size_t least) {
  constexpr std::size_t kSmallestRead = 8 * kKiB;
  while (held_.size() - dropped_ < least && !ended_) {
    held_.erase(0, std::exchange(dropped_, 0));
    const std::size_t had = held_.size();
    // Reads grow with use, so that sampling a file is cheap and a decoder is fed in large steps.
    held_.resize(std::max({least, had + kSmallestRead, std::min(2 * held_.capacity(), 128 * kKiB)}));
    std::size_t got = 0;
    try {
      got = inner_->read(held_.data() + had, held_.size() - had);
    } catch (const Error&) {
      failure_ = std::current_exception();
    } catch (const Paused&) {
      held_.resize(had);
      if (had == 0) throw;
      break;
    }
    held_.resize(had + got);
    ended_ = got == 0;
  }
  return std::string_view(held_).substr(dropped_);
}

std::size_t PeekStream::dropHeldNuls() {
  const std::size_t end = std::min(held_.find_first_not_of('\0', dropped_), held_.size());
  return end - std::exchange(dropped_, end);
}

void PeekStream::checkEnd() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::size_t PeekStream::read(char* to, std::size_t size) {
  if (dropped_ < held_.size()) {
    const std::size_t copied = held_.copy(to, size, dropped_);
    dropped_ += copied;
    // Shrink the buffer once half of it is consumed, so that a long peek does not keep its memory.
    if (2 * dropped_ > held_.size()) held_.substr(std::exchange(dropped_, 0)).swap(held_);
    return copied;
  }
  checkEnd();
  return ended_ ? 0 : inner_->read(to, size);
}

}  // namespace logmill

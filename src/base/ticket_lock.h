#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace logmill {

// Lets threads through one at a time, in the order of their turn numbers, which start at 0.
class TicketLock {
 public:
  // Waits until it is the given turn. Returns false if the lock has been closed.
  bool await(std::uint64_t turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return next_ == turn || isClosed_; });
    return !isClosed_;
  }

  void advance() {
    const std::lock_guard lock(mutex_);
    ++next_;
    changed_.notify_all();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    isClosed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t next_ = 0;
  bool isClosed_ = false;
};

}  // namespace logmill

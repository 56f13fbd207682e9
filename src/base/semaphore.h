#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace logmill {

// Lets only so many holders have something at once. Thread-safe.
class Semaphore {
 public:
  struct Release {
    void operator()(Semaphore* semaphore) const {
      const std::lock_guard lock(semaphore->mutex_);
      ++semaphore->free_;
      semaphore->freed_.notify_one();
    }
  };
  // It must not outlive the gate.
  using Permit = std::unique_ptr<Semaphore, Release>;

  explicit Semaphore(std::size_t permits) : free_(permits) {}

  Permit acquire() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return free_ > 0; });
    --free_;
    return Permit(this);
  }

  // Null if all places are taken.
  Permit tryAcquire() {
    const std::lock_guard lock(mutex_);
    if (free_ == 0) return nullptr;
    --free_;
    return Permit(this);
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t free_;
};

}  // namespace logmill

#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace logmill {

// A counting semaphore, which limits how many threads hold a resource at once. It is thread-safe.
class Semaphore {
 public:
  struct Release {
    void operator()(Semaphore* semaphore) const {
      const std::lock_guard lock(semaphore->mutex_);
      ++semaphore->free_;
      semaphore->freed_.notify_one();
    }
  };
  // A permit is given back when it is destroyed. It must not outlive its semaphore.
  using Permit = std::unique_ptr<Semaphore, Release>;

  explicit Semaphore(std::size_t permits) : free_(permits) {}

  Permit acquire() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return free_ > 0; });
    --free_;
    return Permit(this);
  }

  // Returns null, and does not wait, if all permits are taken.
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

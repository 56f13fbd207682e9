// Runs work on several threads, and coordinates those threads.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace logmill {

// Calls work(0) on this thread and work(1) to work(threads - 1) on others, and waits for them all. The calls must take
// their work from a shared list, because some are left out if the system grants fewer threads. The first exception is
// rethrown here. `onFailure` is called after each exception is recorded, to stop or wake the other threads.
void inParallel(std::size_t threads, const std::function<void(std::size_t)>& work,
                const std::function<void()>& onFailure = {});

// Calls work(thread, item) once for each item from 0 to `items` - 1. After an exception, no further item is started.
void forEachInParallel(std::size_t threads, std::size_t items,
                       const std::function<void(std::size_t, std::size_t)>& work);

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

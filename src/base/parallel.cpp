#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace logmill {

void inParallel(std::size_t threads, const std::function<void(std::size_t)>& work,
                const std::function<void()>& onFailure) {
  std::mutex mutex;
  std::exception_ptr failure;
  const auto guarded = [&](std::size_t thread) {
    try {
      work(thread);
    } catch (...) {
      if (const std::lock_guard lock(mutex); !failure) failure = std::current_exception();
      if (onFailure) onFailure();
    }
  };
  {
    std::vector<std::jthread> helpers;
    helpers.reserve(threads);
    try {
      for (std::size_t thread = 1; thread < threads; ++thread) helpers.emplace_back(guarded, thread);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // The system has refused a thread. The threads that did start share all of the work.
    }
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

void forEachInParallel(std::size_t threads, std::size_t items,
                       const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto takeItems = [&](std::size_t thread) {
    for (std::size_t item = next++; item < items; item = next++) work(thread, item);
  };
  inParallel(std::min(threads, items), takeItems, [&] { next = items; });
}

}  // namespace logmill

#pragma once

#include <cstddef>
#include <functional>

namespace logmill {

// Calls work(0) on this thread and work(1) to work(threads - 1) on others, and waits for them all. The calls must take
// their work from a shared list, because some are left out if the system grants fewer threads. The first exception is
// rethrown here. `onFailure` is called after each exception is recorded, to stop or wake the other threads.
void inParallel(std::size_t threads, const std::function<void(std::size_t)>& work,
                const std::function<void()>& onFailure = {});

// Calls work(thread, item) once for each item from 0 to `items` - 1. After an exception, no further item is started.
void forEachInParallel(std::size_t threads, std::size_t items,
                       const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace logmill

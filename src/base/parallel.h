#pragma once

#include <cstddef>
#include <functional>

namespace logmill {

// Calls work(0) on this thread and work(1) to work(threads - 1) on others, and waits for them all. The calls must
// draw on a shared list of work, since some are left out if the system grants fewer threads. The first exception
// is thrown again here. `onFailure` is called after each has been noted, to stop or wake the other threads.
void inParallel(std::size_t threads, const std::function<void(std::size_t)>& work,
                const std::function<void()>& onFailure = {});

// Calls work(thread, item) once for each item below `items`. After an exception no further item is begun.
void forEachInParallel(std::size_t threads, std::size_t items,
                       const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace logmill

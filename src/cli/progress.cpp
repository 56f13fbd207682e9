#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "engine/chunk_queue.h"

namespace logmill {
namespace {

using namespace std::chrono_literals;

constexpr const char* kEraseLine = "\r\x1b[K";

std::string progressText(std::uint64_t read, std::uint64_t total, double seconds) {
  const auto size = [](std::uint64_t bytes) { return readableSize(static_cast<double>(bytes)); };
  const std::string share =
      total == 0 ? "" : concat(" of ", size(total), " (", std::min(read, total) * 100 / total, "%)");
  return concat("read ", size(read), share, ", ", readableSize(static_cast<double>(read) / seconds), "/s");
}

void show(const std::stop_token& stop, const std::shared_ptr<const ChunkQueue>& chunks) {
  const auto started = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  bool isShown = false;
  while (!sleeper.wait_for(lock, stop, isShown ? 200ms : 1000ms, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
    std::fputs(concat(kEraseLine, progressText(chunks->bytesRead(), chunks->totalBytes(), taken.count())).c_str(),
               stderr);
    isShown = true;
  }
  if (isShown) std::fputs(kEraseLine, stderr);
}

}  // namespace

void readShowingProgress(Job& job, bool isWanted) {
  std::jthread progress;
  if (isWanted && isatty(STDERR_FILENO) != 0) progress = std::jthread(show, job.splitSource().queueOfFiles());
  job.read();
}

}  // namespace logmill

// Records flowing to consumers, from one feed after another.
#pragma once

#include <mutex>
#include <utility>

#include "base/counters.h"
#include "engine/chunk_queue.h"
#include "engine/scan_stats.h"
#include "engine/worker.h"

namespace logmill {

class Run {
 public:
  // What the assignment refers to must outlive it. The consumers' tables must be made for this many threads.
  Run(PipelineSpec spec, std::size_t threads) : spec_(std::move(spec)), threads_(threads) {}

  // Reads the feed to its end, or its pause. No worker is running once it returns, so the consumers may then be looked
  // at, and it may be called again with more input.
  void read(ChunkQueue& chunks);

  // Of all feeds so far.
  [[nodiscard]] const Account& account() const { return account_; }
  [[nodiscard]] const ScanStats& scanStats() const { return scanStats_; }

 private:
  void work(ChunkQueue& chunks, std::size_t thread);
  void add(const Account& ofQueue);

  PipelineSpec spec_;
  std::size_t threads_;
  std::mutex mutex_;  // for the next two, while workers run
  Account account_;
  ScanStats scanStats_;
};

}  // namespace logmill

// A run starts the workers that pass the records of one chunk queue after another to the consumers.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "base/counters.h"
#include "engine/chunk_queue.h"
#include "engine/pipeline.h"
#include "engine/scan_stats.h"
#include "engine/worker.h"

namespace logmill {

class Run {
 public:
  // Everything that `spec` refers to must outlive the run. The consumers must have been made for this many threads.
  Run(WorkerSpec spec, std::size_t threads) : spec_(std::move(spec)), threads_(threads) {}

  // Reads until the queue ends or pauses. No worker is running once this returns, so the caller may then examine the
  // consumers, and may call this again with more input.
  void read(ChunkQueue& chunks);

  // These two cover all the queues read so far.
  [[nodiscard]] const Account& account() const { return account_; }
  [[nodiscard]] const ScanStats& scanStats() const { return scanStats_; }
  // Whether the consumer was satisfied, so that the rest of the input has not been read.
  [[nodiscard]] bool hasStoppedEarly() const { return hasStoppedEarly_; }

 private:
  void work(ChunkQueue& chunks, std::size_t thread);
  OrderedAction countInOrder(ChunkQueue& chunks, const ChunkQueue::Task& task, const Worker::Outcome& outcome);
  void findFields(ChunkQueue& chunks);

  WorkerSpec spec_;
  std::size_t threads_;
  Account delivered_;  // Counts the chunks whose output has been delivered, if the run may stop early.
  std::atomic<bool> hasStoppedEarly_ = false;
  std::mutex mutex_;  // Guards the next two members while workers run.
  Account account_;
  ScanStats scanStats_;
};

}  // namespace logmill

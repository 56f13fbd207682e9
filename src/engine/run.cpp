#include "engine/run.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "engine/consumer.h"
#include "engine/sequencer.h"
#include "exec/record_binder.h"
#include "input/source.h"

namespace logmill {
namespace {

// An input smaller than this is parsed before a second thread would have started.
constexpr std::uint64_t kFewestBytesForThreads = 64 * kKiB;
constexpr std::size_t kOutputHeldForThread = kMiB;

}  // namespace

void Run::read(ChunkQueue& chunks) {
  const bool isTiny = chunks.totalBytes() - 1 < kFewestBytesForThreads && chunks.options().reader.chunkBytes == 0;
  const std::size_t threads = isTiny ? 1 : threads_;
  chunks.setWorkers(threads, /*isSequenced=*/!spec_.observers.empty());
  inParallel(
      threads, [&](std::size_t thread) { work(chunks, thread); }, [&] { chunks.stop(); });
  add(chunks.takeAccount());
}

void Run::work(ChunkQueue& chunks, std::size_t thread) {
  Worker worker(thread, spec_, [this](const SourceFile& source, const RecordBinder& binder) {
    const std::lock_guard lock(mutex_);
    scanStats_.add(source, binder);
  });
  const auto process = [&](const ChunkQueue::Task& task) -> Worker::Outcome& {
    try {
      return worker.process(task);
    } catch (const Error&) {
      chunks.awaitTurn(task.fileNumber, task.numberInFile);
      throw;
    }
  };
  Buffer buffer;
  while (std::optional<ChunkQueue::Task> task = chunks.next(buffer)) {
    Worker::Outcome& outcome = process(*task);
    const bool isIntact = chunks.release(*task);
    Sequencer::ChunkOutput output{task->fileNumber, task->numberInFile, /*isEndOfFile=*/false, task->linesBeforeSplit,
                                  outcome.counts.lines};
    for (const Observer& observe : spec_.observers)
      output.actions.push_back(observe({*task, thread, outcome.allDrops, isIntact}));
    // The buffers that grew for a long line are freed before the next long line may be read.
    if (task->chunk.permit) {
      worker.finish();
      buffer = Buffer();
    }
    if (!output.actions.empty() &&
        !chunks.sequencer().submit(std::move(output), task->chunk.permit ? 0 : threads_ * kOutputHeldForThread))
      return;
    chunks.complete(*task, std::move(outcome.counts));
  }
  const Counters& counters = worker.finish();
  const std::lock_guard lock(mutex_);
  account_.counters += counters;
}

void Run::add(const Account& ofQueue) {
  account_.addLater(ofQueue);
  // A file that cannot be read fails again in each queue, but is reported only once.
  const TextSet known(account_.failures.begin(), account_.failures.end());
  std::copy_if(ofQueue.failures.begin(), ofQueue.failures.end(), std::back_inserter(account_.failures),
               [&](const std::string& failure) { return !known.contains(failure); });
}

}  // namespace logmill

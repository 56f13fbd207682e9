#include "engine/run.h"

#include <cstdint>
#include <functional>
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
  const Account ofQueue = chunks.takeAccount();
  if (hasStoppedEarly_) {
    account_ = std::move(delivered_);
    account_.isOfFirstLines = true;
  } else {
    account_.addLater(ofQueue);
  }
  // A file that cannot be read fails again in each queue, but is reported only once.
  const TextSet known(account_.failures.begin(), account_.failures.end());
  for (const std::string& failure : ofQueue.failures) {
    if (!known.contains(failure)) account_.failures.push_back(failure);
  }
  if (chunks.index() == nullptr) return;
  chunks.index()->flush();
  if (hasStoppedEarly_ || scanStats_.hasSeenAllFields()) return;
  ChunkQueue skipped(chunks.index()->skippedSplits(), chunks.options());
  findFields(skipped);
}

// A field that no record has held is reported, so it must be looked for in what the index has skipped.
void Run::findFields(ChunkQueue& chunks) {
  const auto work = [&](std::size_t thread) {
    Worker worker(thread, spec_, [&](SourceFile source, const RecordBinder& binder) {
      const std::lock_guard lock(mutex_);
      source.fileNumber = SIZE_MAX - 1;
      scanStats_.add(source, binder);
      if (scanStats_.hasSeenAllFields()) chunks.stop();
    });
    Buffer buffer;
    while (const std::optional<ChunkQueue::Task> task = chunks.next(buffer)) {
      worker.findFields(*task);
      worker.finish();
      chunks.release(*task);
      chunks.complete(*task, {});
    }
  };
  chunks.setWorkers(threads_, /*isSequenced=*/false);
  inParallel(threads_, work, [&] { chunks.stop(); });
}

// A run that stops early reports only the chunks that it delivered, although other workers have read further. It does
// not stop while a field of the query has not been seen, since that name may be misspelled.
OrderedAction Run::countInOrder(ChunkQueue& chunks, const ChunkQueue::Task& task, const Worker::Outcome& outcome) {
  return {0, [this, &chunks, number = task.fileNumber, isFirst = task.numberInFile == 0, counters = outcome.counters,
              drops = outcome.counts.firstDrops, mayLackField = outcome.mayLackField](std::uint64_t linesBefore) {
            delivered_.counters += counters;
            delivered_.counters.files += isFirst ? 1 : 0;
            delivered_.addFirstDrops(drops, number, chunks.splits()[number].file.name(), linesBefore);
            if (mayLackField || !spec_.isSatisfied()) return;
            hasStoppedEarly_ = true;
            chunks.stopAfter(number);
          }};
}

void Run::work(ChunkQueue& chunks, std::size_t thread) {
  Worker worker(thread, spec_, [this](const SourceFile& source, const RecordBinder& binder) {
    const std::lock_guard lock(mutex_);
    scanStats_.add(source, binder);
  });
  const auto process = [&](const ChunkQueue::Task& task) -> Worker::Outcome* {
    try {
      return &worker.process(task);
    } catch (const Error&) {
      chunks.awaitTurn(task.fileNumber, task.numberInFile);
      if (!hasStoppedEarly_) throw;
      return nullptr;
    }
  };
  const ChunkQueue::Bind bind = std::bind_front(&Worker::bindingFor, &worker);
  Buffer buffer;
  Counters counters;
  while (std::optional<ChunkQueue::Task> task = chunks.next(buffer, bind)) {
    Worker::Outcome* const outcome = process(*task);
    if (outcome == nullptr) break;
    counters += outcome->counters;
    const bool isIntact = chunks.release(*task);
    Sequencer::ChunkOutput output{task->fileNumber, task->numberInFile, /*isEndOfFile=*/false, task->linesBeforeSplit,
                                  outcome->counts.lines};
    for (const Observer& observe : spec_.observers)
      output.actions.push_back(observe({*task, thread, outcome->allDrops, isIntact}));
    if (spec_.isSatisfied) output.actions.push_back(countInOrder(chunks, *task, *outcome));
    // The buffers that grew for a long line are freed before the next long line may be read.
    if (task->chunk.permit) {
      worker.finish();
      buffer = Buffer();
    }
    if (!output.actions.empty() &&
        !chunks.sequencer().submit(std::move(output), task->chunk.permit ? 0 : threads_ * kOutputHeldForThread))
      break;
    chunks.complete(*task, std::move(outcome->counts));
  }
  worker.finish();
  const std::lock_guard lock(mutex_);
  account_.counters += counters;
}

}  // namespace logmill

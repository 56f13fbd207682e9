#include "engine/run.h"

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>

#include "base/counters.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text/text_map.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "input/source.h"

namespace logmill {
namespace {

// Less than this is parsed before a second thread would have started.
constexpr std::uint64_t kFewestBytesForThreads = 64 * kKiB;
constexpr std::size_t kOutputHeldForThread = kMiB;

}  // namespace

void Run::read(Feed& feed) {
  const bool isTiny = feed.totalBytes() - 1 < kFewestBytesForThreads && feed.options().reader.chunkBytes == 0;
  const std::size_t threads = isTiny ? 1 : threads_;
  feed.setWorkers(threads, /*isSequenced=*/!assignment_.observers.empty());
  inParallel(
      threads, [&](std::size_t thread) { work(feed, thread); }, [&] { feed.stop(); });
  add(feed.takeAccount());
}

void Run::work(Feed& feed, std::size_t thread) {
  Worker worker(thread, assignment_, [this](const Place& place, const RecordBinder& binder) {
    const std::lock_guard lock(mutex_);
    findings_.add(place, binder);
  });
  const auto process = [&](const Feed::Claim& claim) -> Worker::Outcome& {
    try {
      return worker.process(claim);
    } catch (const Error&) {
      feed.awaitTurn(claim.fileNumber, claim.numberInFile);
      throw;
    }
  };
  Buffer buffer;
  while (std::optional<Feed::Claim> claim = feed.next(buffer)) {
    Worker::Outcome& outcome = process(*claim);
    const bool isIntact = feed.release(*claim);
    Sequencer::Parcel parcel{claim->fileNumber, claim->numberInFile, /*isEndOfFile=*/false, claim->linesOfEarlierRuns,
                             outcome.tallied.lines};
    for (const Observer& observe : assignment_.observers)
      parcel.handovers.push_back(observe({*claim, thread, outcome.everyDrop, isIntact}));
    // What grew for a long line goes back before the next may be read.
    if (claim->chunk.pass) {
      worker.finish();
      buffer = Buffer();
    }
    if (!parcel.handovers.empty() &&
        !feed.sequencer().submit(std::move(parcel), claim->chunk.pass ? 0 : threads_ * kOutputHeldForThread))
      return;
    feed.place(*claim, std::move(outcome.tallied));
  }
  const Counters& counters = worker.finish();
  const std::lock_guard lock(mutex_);
  account_.counters += counters;
}

void Run::add(const Account& ofFeed) {
  account_.counters += ofFeed.counters;
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    if (!account_.firstDrops[reason]) account_.firstDrops[reason] = ofFeed.firstDrops[reason];
  }
  // A file that cannot be read is in one feed after another.
  const TextSet known(account_.failures.begin(), account_.failures.end());
  std::copy_if(ofFeed.failures.begin(), ofFeed.failures.end(), std::back_inserter(account_.failures),
               [&](const std::string& failure) { return !known.contains(failure); });
}

}  // namespace logmill

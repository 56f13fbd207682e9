// Why the workers cannot all be waiting: files are opened in order, and a worker takes from the earliest that is free.
// A worker whose output has been delivered never waits, so some worker is always on its way to the earliest chunk that
// has not been taken.
#include "engine/sequencer.h"

namespace logmill {
namespace {

std::size_t bytesOf(const Sequencer::ChunkOutput& output) {
  constexpr std::size_t kBytesOfEmptyOutput = 512;
  std::size_t bytes = kBytesOfEmptyOutput;
  for (const OrderedAction& action : output.actions) bytes += action.bytes;
  return bytes;
}

}  // namespace

bool Sequencer::submit(ChunkOutput output, std::size_t mostHeld) {
  const Turn turn{output.fileNumber, output.numberInFile};
  std::unique_lock lock(mutex_);
  held_ += bytesOf(output);
  waiting_.emplace(turn, std::move(output));
  // If an action throws, `isDelivering_` stays set, so nothing is delivered after it.
  while (!isDelivering_ && !hasFailed_ && waiting_.contains(next_)) {
    ChunkOutput ready = std::move(waiting_.extract(next_).mapped());
    const std::size_t bytes = bytesOf(ready);
    if (ready.numberInFile == 0) linesBefore_ = ready.linesBeforeSplit;
    isDelivering_ = true;
    lock.unlock();
    for (const OrderedAction& action : std::exchange(ready.actions, {})) {
      if (action.deliver) action.deliver(linesBefore_);
    }
    lock.lock();
    isDelivering_ = false;
    linesBefore_ += ready.lines;
    held_ -= bytes;
    next_ = ready.isEndOfFile ? Turn{next_.first + 1, 0} : Turn{next_.first, next_.second + 1};
    changed_.notify_all();
  }
  changed_.wait(lock, [&] { return held_ <= mostHeld || next_ > turn || hasFailed_; });
  return !hasFailed_;
}

void Sequencer::awaitTurn(Turn turn) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return next_ >= turn || hasFailed_; });
}

void Sequencer::fail() {
  const std::lock_guard lock(mutex_);
  hasFailed_ = true;
  changed_.notify_all();
}

}  // namespace logmill

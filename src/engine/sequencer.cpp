// Why the workers cannot all be waiting: files are opened in order, and a worker takes from the earliest that is free.
// One whose parcel has gone never waits, so the earliest chunk that is not yet taken always has a worker on the way to
// it.
#include "engine/sequencer.h"

namespace logmill {
namespace {

std::size_t bytesOf(const Sequencer::Parcel& parcel) {
  constexpr std::size_t kBytesOfEmptyParcel = 512;
  std::size_t bytes = kBytesOfEmptyParcel;
  for (const OrderedAction& action : parcel.actions) bytes += action.bytes;
  return bytes;
}

}  // namespace

bool Sequencer::submit(Parcel parcel, std::size_t mostHeld) {
  const Turn turn{parcel.fileNumber, parcel.numberInFile};
  std::unique_lock lock(mutex_);
  held_ += bytesOf(parcel);
  waiting_.emplace(turn, std::move(parcel));
  // If a delivery throws, none follows it.
  while (!isDelivering_ && !hasFailed_ && waiting_.contains(next_)) {
    Parcel ready = std::move(waiting_.extract(next_).mapped());
    const std::size_t bytes = bytesOf(ready);
    if (ready.numberInFile == 0) linesBefore_ = ready.linesOfEarlierRuns;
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

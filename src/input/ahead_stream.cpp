#include "input/ahead_stream.h"

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <stop_token>
#include <system_error>
#include <thread>
#include <utility>

#include "base/limits.h"
#include "base/pages.h"

namespace logmill {
namespace {

class AheadStream final : public Stream {
 public:
  AheadStream(std::unique_ptr<Stream> inner, Semaphore& helpers) : inner_(std::move(inner)), helpers_(helpers) {}

  std::size_t read(char* to, std::size_t size) override {
    const std::thread::id reader = std::this_thread::get_id();
    if (std::exchange(lastReader_, reader) != reader && ++turns_ == kTurnsForHelper) startHelper();
    if (!helper_.joinable()) return inner_->read(to, size);

    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return taken_ < filled_ || hasEnded_; });
    if (taken_ == filled_ && failure_) std::rethrow_exception(failure_);
    if (taken_ == filled_) return 0;
    lock.unlock();
    std::string_view& block = blocks_[taken_ % kBlocks];
    const std::size_t copied = block.copy(to, size);
    block.remove_prefix(copied);
    if (block.empty()) change([this] { ++taken_; });
    return copied;
  }

 private:
  static constexpr std::size_t kBlocks = 4;
  // A block is a little smaller than a chunk, so that one read takes a whole block.
  static constexpr std::size_t kBlockBytes = 960 * kKiB;
  // Even with a file for each thread, a file may pass between threads a few times, which does not merit a helper.
  static constexpr std::size_t kTurnsForHelper = 8;

  void startHelper() {
    permit_ = helpers_.tryAcquire();
    if (!permit_) return;
    room_ = Pages(kBlocks * kBlockBytes, Pages::Content::kAny);
    try {
      helper_ = std::jthread([this](const std::stop_token& stop) { fill(stop); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Without a helper thread, the readers go on taking turns at the decoder.
    }
  }

  void fill(const std::stop_token& stop) {
    try {
      while (awaitRoom(stop)) {
        char* const block = room_.data() + filled_ % kBlocks * kBlockBytes;
        const std::size_t size = inner_->read(block, kBlockBytes);
        if (size == 0) break;
        change([&] { blocks_[filled_++ % kBlocks] = {block, size}; });
      }
    } catch (...) {
      change([this] { failure_ = std::current_exception(); });
    }
    change([this] { hasEnded_ = true; });
  }

  bool awaitRoom(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return changed_.wait(lock, stop, [this] { return filled_ - taken_ < kBlocks; }) && !stop.stop_requested();
  }

  template <typename Action>
  void change(Action action) {
    const std::lock_guard lock(mutex_);
    action();
    changed_.notify_all();
  }

  std::unique_ptr<Stream> inner_;
  Semaphore& helpers_;
  std::thread::id lastReader_;
  std::size_t turns_ = 0;
  Semaphore::Permit permit_;
  Pages room_;
  std::array<std::string_view, kBlocks> blocks_;  // The unread part of each filled block.

  std::mutex mutex_;  // Guards changes to the next four members.
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  bool hasEnded_ = false;
  std::exception_ptr failure_;
  std::condition_variable_any changed_;

  std::jthread helper_;  // Declared last, so that it stops before the other members are destroyed.
};

}  // namespace

std::unique_ptr<Stream> readAheadIfShared(std::unique_ptr<Stream> inner, Semaphore& helpers) {
  return std::make_unique<AheadStream>(std::move(inner), helpers);
}

}  // namespace logmill

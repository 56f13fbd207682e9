#include "input/source.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "input/stream.h"

namespace logmill {
namespace {

class StreamSource final : public Source {
 public:
  explicit StreamSource(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

  Peeked peek(std::size_t least, std::size_t most) override {
    if (held().size() < least && !ended_) {
      if (begin_ + most > buffer_.capacity()) {
        buffer_.reset(most, held());
        end_ -= std::exchange(begin_, 0);
      }
      try {
        while (held().size() < least && !ended_) readMore(most - held().size());
      } catch (const Paused&) {
        return {.text = held(), .isPaused = true};
      }
    }
    return {held().substr(0, most), ended_ && held().size() <= most};
  }

  // To copy less, this copies either the bytes taken or the bytes left, whichever are fewer.
  std::string_view take(std::size_t size, Buffer& holder) override {
    const std::string_view taken = held().substr(0, size);
    begin_ += size;
    if (size < held().size()) {
      holder.reset(size, taken);
      return {holder.data(), size};
    }
    changeBuffers(holder);
    return taken;
  }

  void borrow(Buffer& holder) override {
    if (16 * held().size() < holder.capacity()) changeBuffers(holder);
  }

  std::uint64_t skip(std::uint64_t size) override {
    std::uint64_t done = 0;
    for (std::size_t step = 1; done < size && step > 0; done += step) {
      step = peek(1, std::min<std::uint64_t>(size - done, kMiB)).text.size();
      begin_ += step;
    }
    return done;
  }

  [[nodiscard]] std::exception_ptr failure() const override { return failure_; }

 private:
  [[nodiscard]] std::string_view held() const { return {buffer_.data() + begin_, end_ - begin_}; }

  void changeBuffers(Buffer& other) {
    other.reset(held().size(), held());
    end_ -= std::exchange(begin_, 0);
    std::swap(other, buffer_);
  }

  void readMore(std::size_t room) {
    std::size_t got = 0;
    try {
      got = stream_->read(buffer_.data() + end_, room);
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    end_ += got;
    ended_ = got == 0;
  }

  std::unique_ptr<Stream> stream_;
  Buffer buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

// Touching a mapped page past the end of a file that has shrunk raises SIGBUS. The handler here replaces the rest of
// the mapping with zeros and sets a flag, so that the reader carries on and then reports the file.
struct Guard {
  std::atomic<bool> taken;
  std::atomic<char*> begin;
  std::atomic<std::size_t> size;
  std::atomic<bool> faulted;
};

// A thread uses at most two mappings: the file that it has open, and a chunk of another file.
std::array<Guard, 2 * kMaxThreads + 8> guards;
std::size_t pageSize = 0;

char* pageStart(const char* address) {
  return const_cast<char*>(address) - reinterpret_cast<std::uintptr_t>(address) % pageSize;
}

void onBusError(int signal, siginfo_t* info, void* /*context*/) {
  char* const page = pageStart(static_cast<char*>(info->si_addr));
  for (Guard& guard : guards) {
    char* const begin = guard.begin;
    if (begin == nullptr || page < begin || page >= begin + guard.size) continue;
    guard.faulted = true;
    const std::size_t rest = between(page, begin + guard.size).size();
    if (mmap(page, rest, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) return;
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Guard* claimGuard() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    pageSize = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    struct sigaction action {};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, nullptr);
  });
  for (Guard& guard : guards) {
    if (!guard.taken.exchange(true)) return &guard;
  }
  return nullptr;
}

class MappedSource final : public Source {
 public:
  MappedSource(const MappedSource&) = delete;
  MappedSource& operator=(const MappedSource&) = delete;
  explicit MappedSource(Guard& guard) : guard_(guard) {}

  ~MappedSource() override {
    if (char* begin = guard_.begin.exchange(nullptr)) munmap(begin, guard_.size);
    guard_.faulted = false;
    guard_.taken = false;
  }

  // The file is mapped over a larger area of zeros, which gives the last line its padding. It starts at a multiple of a
  // huge page, as the kernel's cache of it does, since the processor then needs far fewer entries in its TLB.
  bool map(const File& file, std::uint64_t start, std::uint64_t end) {
    guard_.size = kFaultReach + end + kPadding;
    void* area = mmap(nullptr, guard_.size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (area == MAP_FAILED) return false;
    guard_.begin = static_cast<char*>(area);
    char* const first = guard_.begin + (-reinterpret_cast<std::uintptr_t>(area) % kFaultReach);
    rest_ = {first + start, end - start};
    return mmap(first, end, PROT_READ, MAP_SHARED | MAP_FIXED, file.descriptor(), 0) != MAP_FAILED;
  }

  Peeked peek(std::size_t /*least*/, std::size_t most) override {
    if (guard_.faulted) rest_.remove_prefix(rest_.size());
    return {rest_.substr(0, most), rest_.size() <= most};
  }

  std::string_view take(std::size_t size, Buffer& /*holder*/) override {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    const std::lock_guard lock(mutex_);
    inUse_[taken.data()] = takenEnd_ = endOf(taken);
    return taken;
  }

  std::uint64_t skip(std::uint64_t size) override {
    const std::string_view skipped = rest_.substr(0, size);
    rest_.remove_prefix(skipped.size());
    if (skipped.size() >= kMiB / 16) dropPages(skipped.data(), endOf(skipped));
    return skipped.size();
  }

  // When a page is touched, the kernel also maps up to a huge page of its neighbours, which may have been dropped
  // already. So this drops the chunk's neighbouring pages too, unless another chunk is using them.
  bool release(std::string_view taken) override {
    std::unique_lock lock(mutex_);
    if (const auto chunk = inUse_.find(taken.data()); chunk != inUse_.end()) {
      const char* const from = chunk == inUse_.begin() ? guard_.begin.load() : std::prev(chunk)->second;
      const char* const to = std::next(chunk) == inUse_.end() ? takenEnd_ : std::next(chunk)->first;
      inUse_.erase(chunk);
      lock.unlock();
      dropPages(taken.data() - std::min(taken.data() - from, kFaultReach),
                endOf(taken) + std::min(to - endOf(taken), kFaultReach));
    }
    return !guard_.faulted;
  }

 private:
  static constexpr std::ptrdiff_t kFaultReach = 2 * kMiB;

  // Pages that have been read would otherwise count as resident until the file is closed.
  static void dropPages(const char* from, const char* to) {
    if (pageStart(to) > pageStart(from))
      madvise(pageStart(from), between(pageStart(from), pageStart(to)).size(), MADV_DONTNEED);
  }

  Guard& guard_;
  std::string_view rest_;
  std::mutex mutex_;                          // Guards the next two members.
  std::map<const char*, const char*> inUse_;  // The start and end of each chunk in use.
  const char* takenEnd_ = nullptr;
};

}  // namespace

void Buffer::reset(std::size_t size, std::string_view kept) {
  if (size <= capacity_) {
    if (!kept.empty()) std::memmove(data(), kept.data(), kept.size());
    return;
  }
  size = std::max(size, capacity_ + capacity_ / 2);
  auto larger = std::make_unique_for_overwrite<char[]>(size + kPadding);  // NOLINT(modernize-avoid-c-arrays)
  std::copy(kept.begin(), kept.end(), larger.get());
  bytes_ = std::move(larger);
  capacity_ = size;
}

std::unique_ptr<Source> streamSource(std::unique_ptr<Stream> stream) {
  return std::make_unique<StreamSource>(std::move(stream));
}

std::unique_ptr<Source> mappedSource(const File& file, std::uint64_t start, std::uint64_t end) {
  Guard* guard = start <= end ? claimGuard() : nullptr;
  if (guard == nullptr) return nullptr;
  auto source = std::make_unique<MappedSource>(*guard);
  if (!source->map(file, start, end)) return nullptr;
  return source;
}

}  // namespace logmill

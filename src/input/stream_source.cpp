#include <algorithm>
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "input/source.h"
#include "input/stream.h"

namespace logmill {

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

}  // namespace

std::unique_ptr<Source> streamSource(std::unique_ptr<Stream> stream) {
  return std::make_unique<StreamSource>(std::move(stream));
}

}  // namespace logmill

// A Source is a window that moves over a file's text, which is either memory-mapped or read into a buffer.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string_view>

#include "base/file.h"
#include "input/stream.h"

namespace logmill {

// A buffer for text, with kPadding extra bytes after its capacity.
class Buffer {
 public:
  [[nodiscard]] char* data() const { return bytes_.get(); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // Makes room for `size` bytes, and moves `kept`, which may lie in this buffer, to its start.
  void reset(std::size_t size, std::string_view kept);

 private:
  std::unique_ptr<char[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): a vector would fill it with zeros first
  std::size_t capacity_ = 0;
};

// One thread at a time may move the window. Any thread may call `release`.
class Source {
 public:
  struct Peeked {
    std::string_view text;
    bool reachesEnd = false;
    bool isPaused = false;  // A live stream has no more bytes for now.
  };

  virtual ~Source() = default;

  // Returns the next bytes: at most `most`, and at least `least` unless the text ends or pauses.
  virtual Peeked peek(std::size_t least, std::size_t most) = 0;
  // Offers the buffer that the next `take` will be given, so that a thread reads into memory that is in its own cache.
  virtual void borrow(Buffer& /*holder*/) {}
  // Moves past bytes that were peeked, and returns them. They stay valid until `holder` is used again.
  virtual std::string_view take(std::size_t size, Buffer& holder) = 0;
  // Skips `size` bytes, or to the end of the text. Returns the number of bytes skipped.
  virtual std::uint64_t skip(std::uint64_t size) = 0;
  // Releases bytes that `take` returned. Returns false if the file shrank, so that they may not have been its bytes.
  virtual bool release(std::string_view /*taken*/) { return true; }
  // Returns the error that ended the text early, or null.
  [[nodiscard]] virtual std::exception_ptr failure() const { return nullptr; }
};

std::unique_ptr<Source> streamSource(std::unique_ptr<Stream> stream);

// Returns a source for bytes `start` to `end` of a regular file, or null if the file cannot be mapped.
std::unique_ptr<Source> mappedSource(const File& file, std::uint64_t start, std::uint64_t end);

}  // namespace logmill

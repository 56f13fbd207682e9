// Streams of bytes from a file, a pipe or a decoder.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/file.h"

namespace logmill {

// A live stream throws this instead of waiting any longer. The stream can still be read afterwards.
class Paused : public std::exception {};

// A stream returns all the good bytes that it has before it throws Error.
class Stream {
 public:
  virtual ~Stream() = default;
  // Reads up to `size` bytes and returns their number, which is 0 only at the end.
  virtual std::size_t read(char* to, std::size_t size) = 0;
};

// Reads from the file's current position. The file must outlive the stream.
class FileStream final : public Stream {
 public:
  explicit FileStream(const File& file) : file_(file) {}
  std::size_t read(char* to, std::size_t size) override { return file_.readSome(to, size); }

 private:
  const File& file_;
};

// Reads a range of a regular file, and ends early if the file is truncated. The file must outlive the stream.
class FileRangeStream final : public Stream {
 public:
  // `isSameText` is asked after each read. If it says no, those bytes are left out and the stream ends.
  FileRangeStream(const File& file, std::uint64_t start, std::uint64_t end, std::function<bool()> isSameText)
      : file_(file), next_(start), end_(std::max(start, end)), isSameText_(std::move(isSameText)) {}

  std::size_t read(char* to, std::size_t size) override {
    const std::size_t got = file_.readAt(to, std::min<std::uint64_t>(size, end_ - next_), next_);
    if (got > 0 && !isSameText_()) {
      end_ = next_;
      return 0;
    }
    next_ += got;
    return got;
  }

 private:
  const File& file_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::function<bool()> isSameText_;
};

// Reads a pipe whose lines are wanted promptly. It throws Paused when the pipe has been silent for a moment, and also
// if the first lines, from which the format is detected, are slow to arrive.
class LiveStream final : public Stream {
 public:
  LiveStream(const File& file, std::size_t firstLines) : file_(file), awaitedLines_(firstLines) {}

  std::size_t read(char* to, std::size_t size) override;

 private:
  const File& file_;
  std::size_t awaitedLines_;
  std::optional<std::chrono::steady_clock::time_point> pauseAt_;  // Unset before the first byte.
};

// A stream whose next bytes can be examined without consuming them.
class PeekStream final : public Stream {
 public:
  explicit PeekStream(std::unique_ptr<Stream> inner) : inner_(std::move(inner)) {}
  explicit PeekStream(const File& file) : PeekStream(std::make_unique<FileStream>(file)) {}

  // Returns at least `least` bytes, unless the stream ends, fails or pauses first. Throws Paused if it pauses with no
  // bytes to return. The view is valid until the next call.
  std::string_view peek(std::size_t least);
  void drop(std::size_t size) { dropped_ += size; }
  // Drops the NULs at the front of the bytes that have been peeked, and returns their number.
  std::size_t dropHeldNuls();
  // Throws the failure, if any, that cut `peek` short.
  void checkEnd() const;
  [[nodiscard]] bool hasEnded() const { return ended_; }

  std::size_t read(char* to, std::size_t size) override;

 private:
  std::unique_ptr<Stream> inner_;
  std::string held_;
  std::size_t dropped_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace logmill

#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"

namespace logmill {

// A temporary file, created on first use, in which threads claim ranges and fill them concurrently.
class SpillFile {
 public:
  struct Range {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit SpillFile(std::string directory) : directory_(std::move(directory)) {}

  Range claim(std::uint64_t size) {
    const std::lock_guard lock(mutex_);
    if (!file_.isOpen()) file_ = File::temporary(directory_);
    return {std::exchange(size_, size_ + size), size};
  }

  // Reads `size` bytes from the front of `range`, and removes them from the range.
  void read(Range& range, char* to, std::size_t size) const {
    if (file_.readAt(to, size, range.offset) != size)
      failFile(file_.name(), "some of the data that was written to it is missing");
    range = {range.offset + size, range.size - size};
  }

  // Discards the file. No other thread may be using it.
  void clear() {
    file_ = File();
    size_ = 0;
  }

  // Fills a claimed range from its start.
  class Writer {
   public:
    Writer(const SpillFile& file, Range range) : file_(file.file_), offset_(range.offset) {}

    void write(std::string_view bytes) {
      buffer_ += bytes;
      if (buffer_.size() >= 128 * kKiB) flush();
    }

    void flush() {
      file_.writeAt(buffer_, offset_);
      offset_ += buffer_.size();
      buffer_.clear();
    }

   private:
    const File& file_;
    std::uint64_t offset_;
    std::string buffer_;
  };

 private:
  std::string directory_;
  std::mutex mutex_;
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace logmill

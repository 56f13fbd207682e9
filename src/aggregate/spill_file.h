#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/file.h"

namespace logmill {

// A temporary file, created on first use, in which threads claim ranges and fill them concurrently.
class SpillFile {
 public:
  struct Range {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit SpillFile(std::string directory) : directory_(std::move(directory)) {}

  Range claim(std::uint64_t size);
  // Reads `size` bytes from the front of `range`, and removes them from the range.
  void read(Range& range, char* to, std::size_t size) const;
  // Discards the file. No other thread may be using it.
  void clear();

  // Fills a claimed range from its start.
  class Writer {
   public:
    Writer(const SpillFile& file, Range range) : file_(file.file_), offset_(range.offset) {}
    void write(std::string_view bytes);
    void flush();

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

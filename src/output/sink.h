// The destination of output: standard output, or a file that is replaced in one step.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/limits.h"
#include "base/signals.h"

namespace logmill {

enum class Compression : std::uint8_t { kNone, kGzip, kZstd };

// Returns the compression that a path's ending names, in any letter case.
Compression compressionFor(std::string_view path);
// Returns the file's extension in lower case and without the dot, ignoring a final .gz or .zst.
std::string extensionOf(const std::string& path);

// Buffered output that checks every write. `commit` replaces a regular file atomically, and without `commit` the file
// stays unchanged. A file that is a mount point cannot be replaced, so `commit` overwrites it. Not thread-safe.
class Sink {
 public:
  // An empty path or `-` is standard output. A file that exists keeps its permissions, and a new one gets `mode`.
  explicit Sink(const std::string& path, Compression compression = Compression::kNone,
                NewFileMode mode = NewFileMode::kUsual);

  // Returns the buffer. Append to it, and then call `flushIfFull`.
  std::string& buffer() { return buffer_; }
  void flushIfFull() {
    if (buffer_.size() >= (compression_ == Compression::kNone ? kBufferBytes : kMemberBytes)) emptyBuffer();
  }

  // Lets up to that many other threads compress the output.
  void compressOn(std::size_t threads) { compressors_ = threads; }

  void write(std::string_view bytes);
  void flush();
  // Flushes and waits for the disk, so that `commit` can no longer fail for lack of space.
  void sync();
  void commit();

  // Commits the file, and sends later writes directly to the committed file.
  void publish();

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] bool isTerminal() const;
  // Returns the terminal's width in characters, or 0 if the output is not a terminal.
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] bool replacesFile() const { return !target_.empty(); }

 private:
  static constexpr std::size_t kBufferBytes = 64 * kKiB;
  static constexpr std::size_t kMemberBytes = kMiB;

  void emptyBuffer();
  void writeMembersDownTo(std::size_t pending);
  void createTempFile(NewFileMode mode);
  void chooseTempName();
  void copyAccess(const struct stat& old) const;
  void copyToMountPoint() const;

  Compression compression_;
  bool hasMember_ = false;
  std::size_t compressors_ = 0;
  std::deque<std::future<std::string>> members_;  // The members that are being compressed, in their order.
  File file_;
  File mountPoint_;  // The target file, open only if it is a mount point.
  std::string buffer_;
  std::string target_;                     // The path of the file to replace.
  std::optional<TemporaryPath> tempName_;  // The new file's name before the commit, if it has one.
};

// Returns whether the path is a mount point, such as a file that was bind-mounted into a container.
bool isMountPoint(const std::string& path);

// Returns whether the path leads to an open descriptor such as /dev/stdout, which is written to and never replaced.
bool namesDescriptor(const std::string& path);

}  // namespace logmill

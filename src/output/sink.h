#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/limits.h"
#include "base/transient_name.h"

namespace logmill {

// Buffered output, every write of which is checked. A regular file is replaced in one step by `commit`, and stays
// as it was if that never comes. Not thread-safe.
class Sink {
 public:
  // An empty path or `-` is standard output.
  explicit Sink(const std::string& path);

  // Append to this, then call `flushIfFull`.
  std::string& buffer() { return buffer_; }
  void flushIfFull() {
    if (buffer_.size() >= kBufferBytes) flush();
  }

  void write(std::string_view bytes);
  void flush();
  // Flushes and waits for the disk, so that `commit` can no longer fail for lack of space.
  void sync();
  void commit();

  [[nodiscard]] bool isTerminal() const;
  // Of the terminal, in characters, or 0 if this is none.
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] bool replacesFile() const { return !target_.empty(); }

 private:
  static constexpr std::size_t kBufferBytes = 64 * kKiB;

  void createDraft();
  void nameDraft();

  File file_;
  std::string buffer_;
  std::string target_;                      // the file to replace
  std::optional<TransientName> draftName_;  // the new file's name until then, if it has one
};

}  // namespace logmill

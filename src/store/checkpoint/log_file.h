// An input that may have changed, as the ledger examines it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/format.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/paths.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"

namespace logmill {

// Any change to a file alters it, unless that comes within the clock's tick of the last.
std::uint64_t signatureOf(const struct stat& status);

// It holds no descriptor and none of the text, so there can be any number. Every look at the file may throw
// FileChanged.
class LogFile {
 public:
  struct Options {
    ReaderOptions reader;
    FormatOptions format;
  };

  // Both must outlive it. Throws Error if the file cannot be read.
  LogFile(const InputPath& input, const Options& options);

  [[nodiscard]] const InputPath& input() const { return *input_; }
  [[nodiscard]] const LogName& name() const { return name_; }
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  [[nodiscard]] FileTime modified() const { return fileTimeOf(input_->status.st_mtim); }
  [[nodiscard]] bool isCompressed() const { return isCompressed_; }
  // 0 unless it must be decoded to be read.
  [[nodiscard]] std::uint64_t archiveHash() const { return archiveHash_; }

  [[nodiscard]] std::unique_ptr<LineReader> open() const;

  // Whether its text starts with all that the bookmark stands for.
  [[nodiscard]] bool passes(const Bookmark& bookmark) const;
  // Up to `size` bytes from `offset`.
  [[nodiscard]] std::string textAt(std::uint64_t offset, std::size_t size) const;

  // Whether what follows `offset` starts with all that the bookmark stands for.
  [[nodiscard]] bool passesFrom(std::uint64_t offset, const Bookmark& bookmark) const;

  // The bytes of its titles and header, or nothing if it has no record under them.
  [[nodiscard]] std::optional<std::uint64_t> preambleBytes() const;
  // The bookmark and sketch of its text up to there.
  [[nodiscard]] Progress positionAt(std::uint64_t offset) const;

  // These read to its end, once.
  const Bookmark& end();
  bool isCut() { return end(), isCut_; }

 private:
  const InputPath* input_;
  const Options* options_;
  LogName name_;
  FileIdentity identity_;
  bool isCompressed_ = false;
  bool isCut_ = false;
  std::uint64_t archiveHash_ = 0;
  std::optional<Bookmark> end_;
};

}  // namespace logmill

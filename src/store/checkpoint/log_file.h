// A LogFile is an input that may have changed, with the means for the checkpoint store to examine it.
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

// Hashes a file's status. Any change to the file alters the hash, unless it comes in the same clock tick as the last.
std::uint64_t signatureOf(const struct stat& status);

// A LogFile holds no descriptor and no text, so there can be any number of them. Every method that reads the file may
// throw FileChanged.
class LogFile {
 public:
  struct Options {
    ReaderOptions reader;
    FormatOptions format;
  };

  // Both arguments must outlive the LogFile. Throws Error if the file cannot be read.
  LogFile(const InputPath& input, const Options& options);

  [[nodiscard]] const InputPath& input() const { return *input_; }
  [[nodiscard]] const LogName& name() const { return name_; }
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  [[nodiscard]] FileTime modified() const { return fileTimeOf(input_->status.st_mtim); }
  [[nodiscard]] bool isCompressed() const { return isCompressed_; }
  // Returns 0 unless the file needs decoding.
  [[nodiscard]] std::uint64_t archiveHash() const { return archiveHash_; }

  [[nodiscard]] std::unique_ptr<LineReader> open() const;

  // Whether the file starts with the text that the bookmark identifies.
  [[nodiscard]] bool matches(const Bookmark& bookmark) const;
  // Returns up to `size` bytes of text from `offset`.
  [[nodiscard]] std::string textAt(std::uint64_t offset, std::size_t size) const;

  // Whether the text that the bookmark identifies stands at `offset`.
  [[nodiscard]] bool matchesAt(std::uint64_t offset, const Bookmark& bookmark) const;

  // Returns the size of the file's titles and header, or nothing if no record follows them.
  [[nodiscard]] std::optional<std::uint64_t> preambleBytes() const;
  // Returns the bookmark and fingerprint of the text up to `offset`.
  [[nodiscard]] Progress positionAt(std::uint64_t offset) const;

  // The first call to either of these reads the file to its end. `isCut` tells whether it ended early.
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

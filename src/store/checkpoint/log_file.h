// A LogFile is a file that may have changed, with the means for the checkpoint store to examine it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "format/format.h"
#include "input/line_reader.h"
#include "input/paths.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"

namespace logmill {

// Hashes a file's status. Any change to the file alters the hash, unless it comes in the same clock tick as the last.
std::uint64_t signatureOf(const struct stat& status);

// A LogFile holds no descriptor and no text, so there can be any number of them. Every method that reads the file
// throws FileChanged if it has been replaced or emptied since it was listed, so all the answers are about one text.
class LogFile {
 public:
  struct Options {
    ReaderOptions reader;
    FormatOptions format;
  };

  // Both arguments must outlive the LogFile. Throws Error if the file cannot be read.
  LogFile(const InputPath& input, const Options& options);

  [[nodiscard]] const InputPath& input() const { return *input_; }
  [[nodiscard]] const std::string& path() const { return input_->name(); }
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  [[nodiscard]] const StoredStart& start() const { return start_; }
  [[nodiscard]] FileTime modified() const { return fileTimeOf(input_->status.st_mtim); }
  [[nodiscard]] bool isCompressed() const { return isCompressed_; }
  // Whether the text had a whole line when the file was first opened, a long part of one, or an archive's end.
  [[nodiscard]] bool hadLine() const { return hadLine_; }
  // Whether the file has no name any more, and is only held open by a follower.
  [[nodiscard]] bool isRemoved() const { return input_->status.st_nlink == 0; }
  // Returns 0 unless the file needs decoding.
  [[nodiscard]] std::uint64_t archiveHash() const { return archiveHash_; }

  // Lets `use` read the file from its start, and returns its result.
  auto read(auto use) const {
    const std::unique_ptr<LineReader> reader = open();
    auto result = use(*reader);
    if (!reader->isIntact()) throw FileChanged(path());
    return result;
  }

  // Whether the text that the bookmark identifies stands at `offset`.
  [[nodiscard]] bool holds(const Bookmark& bookmark, std::uint64_t offset = 0) const;
  // Returns up to `size` bytes of text from `offset`.
  [[nodiscard]] std::string textAt(std::uint64_t offset, std::size_t size) const;

  // Returns the fingerprint of the first lines alone. It is empty if no record follows the titles and the header.
  [[nodiscard]] const Fingerprint& head();
  // Reads the whole file, and returns its bookmark, count of lines and fingerprint.
  [[nodiscard]] Progress readWhole();

  // The first call to either of these reads an archive to its end. `isCut` tells whether it ended early.
  const Bookmark& end();
  bool isCut() {
    end();
    return isCut_;
  }
  // Sets the end of an archive if it is known, so that the archive need not be read.
  void setEnd(const Bookmark& end) { end_ = end; }

 private:
  [[nodiscard]] std::unique_ptr<LineReader> open() const;

  const InputPath* input_;
  const Options* options_;
  FileIdentity identity_;
  StoredStart start_;
  bool isCompressed_ = false;
  bool hadLine_ = false;
  bool isCut_ = false;
  std::uint64_t archiveHash_ = 0;
  std::optional<Bookmark> end_;
  std::unique_ptr<Fingerprint> head_;
};

}  // namespace logmill

// Reads a file as runs of whole lines, however it is compressed or encoded.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "input/content.h"
#include "input/source.h"
#include "input/split.h"

namespace logmill {

enum class Mapping : std::uint8_t { kLargeFiles, kAlways, kNever };

struct ReaderOptions {
  std::size_t chunkBytes = 0;  // 0 leaves the choice to the reader.
  std::size_t threads = 1;     // How many chunks may be in use at once.
  Mapping mapping = Mapping::kLargeFiles;
  Decoding decoding{};
  bool isResumable = false;    // A later reader may go on from where this one stops, so the text's ends are kept.
  bool mayGrow = false;        // With `isResumable`, an unfinished last line is left for that reader.
  bool startsMidFile = false;  // The input is plain text whose first bytes say nothing about how it is stored.
  bool isLive = false;         // A pipe's lines are wanted as soon as they come.
  bool startsSmall = false;    // The first lines may be all that is needed, so the first chunks are small.
  // A plain file is read only up to this size, so that all readers of a growing file see the same text.
  off_t listedSize = std::numeric_limits<off_t>::max();
  std::string name{};  // The file's name in messages, if that is not its path.

  // These two keep all readers together within the memory limit. Either may be null.
  std::shared_ptr<Semaphore> helpers{};                // Limits the threads that decode archives ahead.
  std::function<Semaphore::Permit()> awaitLongLine{};  // Called before a chunk that is far larger than usual.
};

// One thread at a time may use a LineReader, except that any thread may call `release`.
class LineReader {
 public:
  struct Lines {
    enum class Kind : std::uint8_t {
      kWhole,
      kTooLong,  // The next line is over the limit. Move past it with `takeLongLine`.
      kCutOff,   // The text is the unfinished last line of a file that could not be read to its end.
      kNotYet,   // A live pipe has no whole line for now.
      kNone,
    };
    Kind kind = Kind::kNone;
    std::string_view text;
    bool cannotGrow = false;    // Asking for more now would give the same lines.
    bool mayGrowLater = false;  // More lines may come in another run, or after a pause.
  };

  // This much of a line that is too long is kept for messages and --rejects.
  static constexpr std::size_t kKeptOfLongLine = 4 * kKiB;

  // A resumable reader keeps this much of each end of the text that it has passed.
  static constexpr std::size_t kKeptAtEachEnd = 32 * kKiB;
  static constexpr std::size_t kSampleLines = 128;
  static constexpr std::size_t kSampleBytes = kMiB;

  LineReader(const std::string& path, const ReaderOptions& options);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader() = default;

  // Returns about a chunk of the next lines, and at least `least` bytes unless they cannot grow.
  Lines peek(std::size_t least);
  // Returns the next `count` lines for format detection, or fewer if they exceed kSampleBytes or cannot grow. They are
  // the same for any chunk size, and however a pipe delivers them.
  Lines sample(std::size_t count);
  // Returns the permit that `peek` or `sample` had to wait for, if it read unusually far. The caller should keep the
  // permit for as long as it holds those lines.
  Semaphore::Permit takePermit() { return std::move(permit_); }
  // Throws if the next bytes are binary data.
  void checkIsText();
  // Lends the reader the buffer that the next `take` will get. Call it before `peek`.
  void borrow(Buffer& holder) { source_->borrow(holder); }
  // Moves past peeked lines and returns them. They last until `holder` is used again.
  std::string_view take(std::size_t size, Buffer& holder);
  // Moves past a line that is too long. Returns its start, or nothing if its end has not been written yet.
  std::string_view takeLongLine(Buffer& holder);
  // Throws if the file shrank under these lines.
  void release(std::string_view taken);
  // Throws if the text ended early, or the file was cut or rewritten. Call when all lines have been released.
  void verify() const;
  // Whether a regular file has been neither cut nor rewritten since it was opened.
  [[nodiscard]] bool isIntact() const;
  // Throws FileChanged unless the file that was opened is the listed one, with at most more text at its end.
  void checkIsAsListed(const InputPath& listed, const StoredStart& start) const;
  [[nodiscard]] StoredStart start() const { return {startAtOpen_.size(), checksum(startAtOpen_)}; }

  // Returns about a chunk of whole lines that start `distance` bytes ahead, which must be a line's start. They last as
  // long as the reader. There are none if the file is not mapped, or if they are more than `mostChunks` away.
  std::string_view linesAhead(std::uint64_t distance, std::size_t mostChunks);

  // Returns the next bytes, which need not be whole lines.
  std::string_view peekBytes(std::size_t size) { return source_->peek(size, size).text; }
  // Moves to that offset, or to the end of the text if that comes first.
  void skipTo(std::uint64_t offset);
  void skipToEnd() { skipTo(UINT64_MAX); }
  // Visits each run of whole lines with its offset, up to the end or to a line that is too long.
  void forEachRun(const std::function<void(std::uint64_t offset, std::string_view lines)>& visit);

  // These three describe the text that the reader has moved past.
  [[nodiscard]] Bookmark bookmark() const;
  [[nodiscard]] TextEnds ends(std::uint64_t preambleBytes) const { return {head_, tail_, preambleBytes}; }
  [[nodiscard]] bool isInLine() const { return !tail_.empty() && tail_.back() != '\n' && tail_.back() != '\0'; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] bool leftUnfinishedLine() const { return leftUnfinishedLine_; }
  [[nodiscard]] bool endedEarly() const { return source_->failure() != nullptr; }

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const struct stat& status() const { return status_; }
  [[nodiscard]] const std::vector<std::string>& encodings() const { return content_.encodings; }
  [[nodiscard]] const std::string& encoding() const { return content_.encoding; }
  [[nodiscard]] bool isCompressed() const { return content_.isCompressed; }
  // The number of bytes before offset 0, which are a byte-order mark or a hole.
  [[nodiscard]] std::uint64_t skippedBytes() const { return content_.skippedBytes; }
  // The reader's position in the file as it is stored on disk.
  [[nodiscard]] std::uint64_t storedOffset() const;

 private:
  void awaitPermit();
  void remember(std::string_view passed);
  void skipBytes(std::string_view bytes);
  [[nodiscard]] std::string storedStart() const;
  [[nodiscard]] std::unique_ptr<Stream> restOfRange() const;
  [[noreturn]] void failShrunk() const;

  std::shared_ptr<Semaphore> helpers_;
  std::function<Semaphore::Permit()> awaitLongLine_;
  Semaphore::Permit permit_;
  File file_;
  struct stat status_;
  std::string startAtOpen_;
  std::unique_ptr<Source> source_;
  Content content_;  // Its `text` is null once the source has been made.
  std::size_t chunkBytes_ = 0;
  bool startsSmall_ = false;
  bool isMapped_ = false;
  bool isRange_ = false;  // The file is plain, and is read by position up to its size when it was opened.
  bool canSeek_ = false;  // The reader may switch to reading by position, in order to skip a long part.
  bool resumable_ = false;
  bool awaitsLastLine_ = false;
  bool leftUnfinishedLine_ = false;
  std::uint64_t offset_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace logmill

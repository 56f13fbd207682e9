// One input as a series of chunks that workers can parse on their own.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "base/parallel.h"
#include "engine/look_ahead.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "input/line_reader.h"
#include "input/source.h"
#include "input/split.h"

namespace logmill {

struct InputOptions {
  FormatOptions format;
  ReaderOptions reader;
  bool keepGoing = false;
};

struct Chunk {
  std::shared_ptr<const FileFormat> fileFormat{};  // null before the file has shown its format
  std::string_view text{};                         // whole lines, with their padding
  std::vector<Join> joins{};
  std::optional<Verdict> verdictForAll{};  // instead of parsing
  std::string context{};                   // as a frame has it
  std::string recordAbove{};               // that the text goes on with, and that an earlier chunk ended with
  std::uint64_t skippedLines = 0;          // that stood before the text
  // The text completes a record whose lines were all counted as skipped in earlier chunks.
  bool isRemainder = false;
  bool isPause = false;  // it is empty, since a live pipe has nothing for now
  std::uint64_t bytes = 0;
  std::string_view taken{};              // to be released
  std::unique_ptr<std::string> owned{};  // the text, if it is not the file's own
  Semaphore::Permit permit{};            // if it is far larger than usual
};

// One thread at a time may use it, except that any may release lines through `reader`.
class InputFile {
 public:
  // Opens the file, finds its reading, and moves to where the task starts. Throws FileChanged if the file is no
  // longer what the task was planned for. `awaitTurn` is called before a long line is read.
  InputFile(
      const Split& split, const InputOptions& options, std::function<void()> awaitTurn = [] {});

  // Null if the file holds nothing but blank lines.
  [[nodiscard]] const std::shared_ptr<const FileFormat>& fileFormat() const { return fileFormat_; }
  [[nodiscard]] const Detection& detection() const { return detection_; }
  // How much of the file's start went into that.
  [[nodiscard]] std::uint64_t sampleBytes() const { return reader_.skippedBytes() + sampleEnd_; }
  [[nodiscard]] Origin origin() const { return {name_, modifiedSeconds_}; }
  // Whether an earlier run read its start.
  [[nodiscard]] bool isResumed() const { return isResumed_; }
  LineReader& reader() { return reader_; }
  [[nodiscard]] const LineReader& reader() const { return reader_; }

  // The chunk's text lasts until `buffer` is used again. A live pipe gives an empty one rather than wait long.
  std::optional<Chunk> next(Buffer& buffer);

  // Before `next`, by a worker that has the file's lock. It may let go of that meanwhile.
  void lookAhead(std::unique_lock<std::mutex>& readLock) {
    if (framer_ && framer_->passesOverLines()) lookAhead_.lookOverNextStretch(reader_, *framer_, readLock);
  }

  // At the end.
  [[nodiscard]] ReadPosition position(std::uint64_t lines, bool hasRecord) const;
  [[nodiscard]] TextEnds ends() const { return reader_.ends(preambleEnd_); }

 private:
  void detectFormat(const InputOptions& options);
  bool tryDetecting(LineReader::Lines lines, const InputOptions& options);
  LineReader::Lines takeSample();
  void borrowFormat(const std::string& path, const std::string& alias, const InputOptions& options);
  void resume();
  void skipLines(std::size_t size);
  std::optional<Chunk> read(Buffer& buffer);
  std::optional<Chunk> remainder();
  [[nodiscard]] Chunk remainderChunk(std::string line) const;

  std::string name_;
  LineReader reader_;
  std::int64_t modifiedSeconds_;
  Detection detection_{};
  std::shared_ptr<const FileFormat> fileFormat_;
  std::unique_ptr<Framer> framer_;  // null if each line stands alone
  std::uint64_t sampleEnd_ = 0;
  ReadPosition from_;
  std::uint64_t preambleEnd_ = 0;
  std::deque<Chunk> passed_;  // what was read on the way to the first record
  std::uint64_t countedBytes_ = 0;
  LookAhead lookAhead_;
  bool isResumed_ = false;
  bool awaitsRecord_ = false;
  bool gaveRemainder_ = false;
  bool mayContinue_;  // in a later run
};

}  // namespace logmill

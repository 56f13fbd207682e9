// Cuts one input into chunks that workers can parse independently.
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
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "index/block_summary.h"
#include "index/index.h"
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
  std::shared_ptr<const FileFormat> fileFormat{};  // Null until the file's format has been detected.
  std::string_view text{};                         // Whole lines, followed by padding.
  std::vector<Join> joins{};
  std::optional<Verdict> verdictForAll{};  // If set, the lines get this verdict and are not parsed.
  std::string context{};                   // As in Framer::Frame.
  std::string recordAbove{};               // The last record of an earlier chunk, if the text continues it.
  std::uint64_t skippedLines = 0;          // The number of lines skipped just before the text.
  // The text completes a record whose lines were all counted as skipped in earlier chunks.
  bool isRemainder = false;
  bool isPause = false;                  // The chunk is empty, because a live pipe has nothing for now.
  std::optional<BlockSummary> unread{};  // If set, there is no text, and the chunk stands for these blocks.
  std::uint64_t end = 0;                 // The offset in the file's text that has been reached.
  bool endsBlock = false;                // The lines after this chunk can be read without it. Only set with an index.
  std::uint64_t bytes = 0;
  std::string_view taken{};              // The reader's bytes, which must be released after use.
  std::unique_ptr<std::string> owned{};  // Holds the text if it is not the reader's bytes.
  Semaphore::Permit permit{};            // Held if the chunk is far larger than usual.
};

// One thread at a time may use an InputFile, except that any thread may release lines through `reader`.
class InputFile {
 public:
  // Opens the file, detects its format, and moves to where the split begins. Throws FileChanged if the file is no
  // longer the one that the split was made for. `awaitTurn` is called before a long line is read.
  InputFile(
      const Split& split, const InputOptions& options, std::function<void()> awaitTurn = [] {});

  // Null if the file holds nothing but blank lines.
  [[nodiscard]] const std::shared_ptr<const FileFormat>& fileFormat() const { return fileFormat_; }
  [[nodiscard]] const Detection& detection() const { return detection_; }
  // The number of bytes at the file's start from which the format was detected.
  [[nodiscard]] std::uint64_t sampleBytes() const { return reader_.skippedBytes() + sampleEnd_; }
  [[nodiscard]] Origin origin() const { return {name_, modifiedSeconds_}; }
  // Whether the split begins after the file's first record.
  [[nodiscard]] bool isResumed() const { return isResumed_; }
  LineReader& reader() { return reader_; }
  [[nodiscard]] const LineReader& reader() const { return reader_; }

  // Makes `next` skip the blocks that the index rules out. Call it first. The index must outlive the calls to `next`.
  void use(FileIndex* index) { index_ = index; }

  // The chunk's text lasts until `buffer` is used again. A live pipe gives an empty chunk rather than wait long.
  std::optional<Chunk> next(Buffer& buffer);

  // Finds how many of the lines ahead are plain, so that the framer can pass over them. Call it before `next`, with the
  // file's lock held. It releases the lock while it scans, so that this work runs in parallel.
  void lookAhead(std::unique_lock<std::mutex>& readLock);

  // These two describe where the split ended. Call them after the last chunk.
  [[nodiscard]] ReadPosition position(std::uint64_t lines, bool hasRecord) const;
  [[nodiscard]] TextEnds ends() const { return reader_.ends(preambleEnd_); }

 private:
  void detectFormat(const InputOptions& options);
  bool tryDetecting(LineReader::Lines lines, const InputOptions& options);
  LineReader::Lines takeSample();
  void borrowFormat(const std::string& path, const std::string& alias, const InputOptions& options);
  void resume();
  void skipLines(std::size_t size);
  std::optional<Chunk> skipBlocks();
  std::optional<Chunk> read(Buffer& buffer);
  Framer::Frame takeFrame(LineReader::Lines lines, bool& endsBlock);
  std::optional<Chunk> remainder();
  [[nodiscard]] Chunk remainderChunk(std::string line) const;

  std::string name_;
  LineReader reader_;
  std::int64_t modifiedSeconds_;
  Detection detection_{};
  std::shared_ptr<const FileFormat> fileFormat_;
  std::unique_ptr<Framer> framer_;  // Null if each line is a record by itself.
  FileIndex* index_ = nullptr;
  std::uint64_t sampleEnd_ = 0;
  ReadPosition from_;
  decltype(Split::onLines) onLines_;
  std::uint64_t preambleEnd_ = 0;
  std::deque<Chunk> earlyChunks_;  // The chunks that were read on the way to the first record.
  std::uint64_t countedBytes_ = 0;
  bool isResumed_ = false;
  bool awaitsRecord_ = false;
  bool gaveRemainder_ = false;
  bool mayContinue_;  // Whether a later split may continue where this one ends.

  // What `lookAhead` has done: the ranges that it has handed out, and the latest bytes that it found to be plain.
  std::uint64_t rangesGiven_ = 0;
  std::uint64_t rangesDone_ = 0;
  std::uint64_t rangesEnd_ = 0;
  TicketLock rangeTurns_;
  std::uint64_t plainStart_ = 0;
  std::uint64_t plainEnd_ = 0;
};

}  // namespace logmill

// One input as a series of chunks that workers can parse on their own.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "format/format.h"
#include "input/line_reader.h"
#include "store/ledger.h"

namespace logmill {

struct InputOptions {
  FormatOptions format;
  ReaderOptions reader;
  bool keepGoing = false;
  // For a later piece of a larger file: the start of that file, which tells the format, and the name to go by.
  std::string samplePath;
  std::string name;
};

struct Chunk {
  std::shared_ptr<const Layout> layout{};  // null before the file has shown its format
  std::string_view text{};                 // whole lines, with their padding
  std::vector<std::pair<std::size_t, std::size_t>> joins{};
  std::optional<Verdict> verdictForAll{};  // instead of parsing
  std::uint64_t skippedLines = 0;          // that stood before the text
  // The text completes a record whose lines were all counted as skipped in earlier chunks.
  bool isRemainder = false;
  std::uint64_t bytes = 0;
  std::string_view taken{};              // to be released
  std::unique_ptr<std::string> owned{};  // the text, if it is not the file's own
};

// One thread at a time may use it, except that any may release lines through `reader`.
class InputFile {
 public:
  // Opens the file, finds its format, and moves to where the task starts.
  InputFile(const Ledger::Task& task, const InputOptions& options);

  // Its layout is null if the file holds nothing but blank lines.
  [[nodiscard]] const Reading& reading() const { return reading_; }
  [[nodiscard]] Origin origin() const { return {name_, modifiedSeconds_}; }
  // Whether an earlier run read its start.
  [[nodiscard]] bool isResumed() const { return isResumed_; }
  LineReader& reader() { return reader_; }
  [[nodiscard]] const LineReader& reader() const { return reader_; }

  // The chunk's text lasts until `buffer` is used again.
  std::optional<Chunk> next(Buffer& buffer);
  // At the end. It lacks the number of lines.
  [[nodiscard]] Progress progress() const;

 private:
  void detectFormat(const InputOptions& options);
  void borrowFormat(const InputOptions& options);
  void resume(const Progress& from);
  void skipLines(std::size_t size);
  std::optional<Chunk> read(Buffer& buffer);
  std::optional<Chunk> remainder();

  std::string name_;
  LineReader reader_;
  std::int64_t modifiedSeconds_;
  Reading reading_{};
  std::uint64_t preambleEnd_ = 0;
  std::deque<Chunk> passed_;  // what was read on the way to the first record
  std::uint64_t countedBytes_ = 0;
  bool isResumed_ = false;
  bool awaitsRecord_ = false;
  bool mayContinue_;
};

}  // namespace logmill

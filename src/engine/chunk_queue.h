// Hands the chunks of all inputs to the workers, and puts their line counts back in order.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "engine/input_file.h"
#include "engine/sequencer.h"
#include "format/file_format.h"
#include "index/block_summary.h"
#include "index/index.h"
#include "input/source.h"
#include "input/split.h"

namespace logmill {

// Thread-safe. One worker at a time reads a file: it decodes a chunk, and then unlocks the file to parse the chunk. A
// worker that finds every open file busy opens another.
class ChunkQueue {
 public:
  struct OpenFile;

  // One chunk, and where it comes from.
  struct Task {
    Chunk chunk;
    std::shared_ptr<OpenFile> file;
    std::uint64_t numberInFile = 0;
    std::uint64_t linesBeforeSplit = 0;
    Origin origin{};
    std::size_t fileNumber = 0;
    bool isResumed = false;
    const Detection* detection = nullptr;
    FileIndex* index = nullptr;  // Null if the index has no part in reading the file.
  };

  // Binds the calling worker to the format of a task that has no text. Returns nothing if the query does not fit it.
  using Bind = std::function<std::optional<FormatBinding>(const Task& task)>;

  // What a worker found in a chunk.
  struct ChunkCounts {
    std::uint64_t lines = 0;
    bool hasRecord = false;
    std::vector<DroppedLine> firstDrops{};  // The first dropped line for each reason.
    std::optional<BlockSummary> summary{};  // Set if the index wants it.
    bool endsBlock = false;
  };

  // A file whose detected format needs a note to the user, for example because its header is doubtful.
  struct NotableFile {
    std::size_t number = 0;
    std::string name;
    Detection detection;
  };

  ChunkQueue(std::vector<Split> splits, InputOptions options);

  // Opens the first few files in order, until `wanted` holds for one that is not empty. Call it before `next`.
  void peekFirstFiles(const std::function<bool(const InputFile&)>& wanted);
  // Makes the queue use and update the index. Call this before `next`, and only if the splits are of whole files.
  void useIndex(IndexQuery query) { index_ = std::make_unique<Index>(std::move(query), splits_); }
  // Null without an index.
  [[nodiscard]] Index* index() const { return index_.get(); }
  // Call this before `next`. With `isSequenced`, the output of every task must be submitted to the sequencer.
  void setWorkers(std::size_t count, bool isSequenced);

  // Makes `next` return nothing from `time` on, until this is called again. No worker may be running.
  void pauseAt(std::chrono::steady_clock::time_point time) { pauseAt_ = time; }
  // Whether all splits have been read. No worker may be running.
  [[nodiscard]] bool isDone() const { return active_.empty() && peeked_.empty() && nextSplit_ == splits_.size(); }
  Sequencer& sequencer() { return sequencer_; }

  // Returns the next chunk, whose text lasts until `buffer` is used again. Each must be released, and then completed.
  std::optional<Task> next(Buffer& buffer, const Bind& bind = nullptr);
  // Gives up the chunk's text. Returns false if the file shrank under the chunk and the run keeps going.
  bool release(const Task& task);
  // Records the chunk's lines and first drops.
  void complete(const Task& task, ChunkCounts counts);
  // In a sequenced queue, waits until the output of all earlier chunks has been delivered. A worker calls this before
  // it lets an error stop the run.
  void awaitTurn(std::size_t fileNumber, std::uint64_t numberInFile) {
    if (isSequenced_) sequencer_.awaitTurn({fileNumber, numberInFile});
  }
  // Makes `next` return nothing from now on, and wakes the workers that wait for their turn.
  void stop() {
    stopped_ = true;
    sequencer_.fail();
  }
  // Like `stop`, for a run that has all it needs from the files up to this one. No later failure is reported.
  void stopAfter(std::size_t fileNumber) {
    lastFile_ = fileNumber;
    stop();
  }

  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
  [[nodiscard]] const InputOptions& options() const { return options_; }

  // Returns the file count, first drops and failures since the last call. No worker may be running.
  Account takeAccount() { return std::exchange(account_, {}); }
  // Returns the first notable file of each kind, in input order. No worker may be running.
  [[nodiscard]] std::vector<NotableFile> notableFiles() const;

  // The number of bytes read so far, as they are stored on disk.
  [[nodiscard]] std::uint64_t bytesRead() const { return bytesRead_; }
  // The stored size of all splits, or 0 if an input has no size.
  [[nodiscard]] std::uint64_t totalBytes() const;

 private:
  std::shared_ptr<OpenFile> enter(std::unique_lock<std::mutex>& readLock);
  std::shared_ptr<OpenFile> nextUnopened();
  void open(OpenFile& file);
  void skipSplit(OpenFile& file);
  std::optional<Task> nextOf(const std::shared_ptr<OpenFile>& file, Buffer& buffer, const Bind& bind);
  std::optional<Task> skipUnopened(const std::shared_ptr<OpenFile>& file);
  void openIndex(const std::shared_ptr<OpenFile>& file, const Bind& bind);
  void leave(OpenFile& file);
  bool attempt(OpenFile& file, std::uint64_t chunk, const std::function<void()>& action);

  std::vector<Split> splits_;
  InputOptions options_;
  std::size_t filesAtOnce_ = 1;
  bool isSequenced_ = false;
  std::chrono::steady_clock::time_point pauseAt_ = std::chrono::steady_clock::time_point::max();
  std::atomic<bool> stopped_ = false;
  std::atomic<std::size_t> lastFile_ = SIZE_MAX;
  std::unique_ptr<Index> index_;
  Sequencer sequencer_;
  std::atomic<std::uint64_t> bytesRead_ = 0;

  std::mutex mutex_;  // Guards all members below.
  Account account_;
  std::size_t nextSplit_ = 0;
  std::deque<std::shared_ptr<OpenFile>> peeked_;
  std::vector<std::shared_ptr<OpenFile>> active_;
  // The first notable file of each kind. The key holds the parts of its Detection that tell the kinds apart.
  std::map<std::tuple<Detection::Header, bool, bool, bool>, NotableFile> notable_;
  // A file that the index knows to have one of these formats need not be opened. The key is the format's hash.
  struct BoundFormat {
    std::shared_ptr<const FileFormat> fileFormat;
    Detection detection;
    FormatBinding binding;
  };
  std::map<std::uint64_t, BoundFormat> boundFormats_;
};

}  // namespace logmill

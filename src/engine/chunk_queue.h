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
#include "input/source.h"
#include "input/split.h"

namespace logmill {

// Thread-safe. A file is read by one worker at a time, who decodes a chunk and leaves to parse it; a worker that
// finds every open file busy opens another.
class ChunkQueue {
 public:
  struct OpenFile;

  struct Task {
    Chunk chunk;
    std::shared_ptr<OpenFile> file;
    std::uint64_t numberInFile = 0;
    std::uint64_t linesOfEarlierRuns = 0;
    Origin origin{};
    std::size_t fileNumber = 0;
    bool isResumed = false;
    const Detection* detection = nullptr;
  };

  // What a worker found in a chunk.
  struct ChunkCounts {
    std::uint64_t lines = 0;
    bool hasRecord = false;
    std::vector<DroppedLine> firstDrops{};  // one for each reason
  };

  // A file about whose first rows there is something to tell.
  struct NotableFile {
    std::size_t number = 0;
    std::string name;
    Detection detection;
  };

  ChunkQueue(std::vector<Split> splits, InputOptions options);

  // Before any claim: opens the first few files in turn, until `wanted` holds for one that is not empty.
  void scout(const std::function<bool(const InputFile&)>& wanted);
  // Before any claim. With `isSequenced`, every claim must go to the sequencer.
  void setWorkers(std::size_t count, bool isSequenced);

  // Before any claim, or while no worker runs: `next` gives nothing from then until this is called again.
  void pauseAt(std::chrono::steady_clock::time_point time) { pauseAt_ = time; }
  // While no worker runs.
  [[nodiscard]] bool isDone() const { return active_.empty() && scouted_.empty() && nextSplit_ == splits_.size(); }
  Sequencer& sequencer() { return sequencer_; }

  std::optional<Task> next(Buffer& buffer);
  // Call it when the chunk's text is no longer needed. False if the file shrank under it and the run goes on.
  bool release(const Task& task);
  // Records the chunk's lines and first drops.
  void place(const Task& task, ChunkCounts counts);
  // In a sequenced feed, until all before that chunk has been delivered. An error waits so before it stops the run.
  void awaitTurn(std::size_t fileNumber, std::uint64_t numberInFile) {
    if (isSequenced_) sequencer_.awaitTurn({fileNumber, numberInFile});
  }
  // No more claims will be given.
  void stop() {
    stopped_ = true;
    sequencer_.fail();
  }

  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }
  [[nodiscard]] const InputOptions& options() const { return options_; }

  // These three are for when no worker runs. The account has only the files, first drops and failures since the last
  // call.
  Account takeAccount() { return std::exchange(account_, {}); }
  // The first of each kind, in input order.
  [[nodiscard]] std::vector<NotableFile> notableFiles() const;

  // The number of bytes read so far, as they are stored on disk.
  [[nodiscard]] std::uint64_t bytesRead() const { return bytesRead_; }
  // The stored size of all splits, or 0 if an input has no size.
  [[nodiscard]] std::uint64_t totalBytes() const;

 private:
  std::shared_ptr<OpenFile> enter(std::unique_lock<std::mutex>& readLock);
  std::shared_ptr<OpenFile> nextUnopened();
  void open(OpenFile& file);
  void passOver(OpenFile& file);
  void leave(OpenFile& file);
  bool attempt(OpenFile& file, std::uint64_t chunk, const std::function<void()>& action);

  std::vector<Split> splits_;
  InputOptions options_;
  std::size_t filesAtOnce_ = 1;
  bool isSequenced_ = false;
  std::chrono::steady_clock::time_point pauseAt_ = std::chrono::steady_clock::time_point::max();
  std::atomic<bool> stopped_ = false;
  Sequencer sequencer_;
  std::atomic<std::uint64_t> bytesRead_ = 0;

  std::mutex mutex_;  // for all below
  Account account_;
  std::size_t nextSplit_ = 0;
  std::deque<std::shared_ptr<OpenFile>> scouted_;
  std::vector<std::shared_ptr<OpenFile>> active_;
  // The first file with each kind of header, by whether it has titles and whether it fits the given patterns.
  std::map<std::tuple<Detection::Header, bool, bool, bool>, NotableFile> notable_;
};

}  // namespace logmill

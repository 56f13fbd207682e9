// Decides what a job reads. It makes one split for each input, or, with --state or --follow, the splits that the
// checkpoint store finds to be new each time the files are polled.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "engine/chunk_queue.h"
#include "engine/input_file.h"
#include "engine/run.h"
#include "index/index.h"
#include "input/paths.h"
#include "input/privacy.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint_store.h"
#include "store/state_file.h"

namespace logmill {

// The options that say how a job reads and what it keeps, as opposed to what it computes.
struct JobOptions {
  InputOptions input{};
  ResourceBudget budget{};
  std::string description{};  // The command as typed, which a stored result keeps for messages.

  bool usesIndex = true;
  bool needsAllLines = false;      // Every line must be parsed and counted, even if it cannot be used.
  bool needsDroppedLines = false;  // The text of each dropped line is wanted.

  std::string statePath{};
  bool isDelta = false;  // The result is of the new lines alone.
  bool follows = false;
  bool allowsBanner = false;  // The caller starts a new job if the logs are too short to choose a preset by.
  bool startsFromEnd = false;

  bool isPartial = false;    // Other runs read other files, and the results are merged.
  std::string pieceOf{};     // If set, the input is all or a piece of the log with this name.
  std::string samplePath{};  // If set, the input is a later piece of the log that starts with this file.

  [[nodiscard]] bool isPiece() const { return !pieceOf.empty() || !samplePath.empty(); }
};

struct JobInputs {
  Listing listing;  // Its problems become failures of the run.
  // Lists the regular files that are the inputs now. Only a job with a state, or one that follows, needs it.
  std::function<std::vector<InputPath>()> listAgain{};
  InputPrivacy privacy{};
};

class SplitSource {
 public:
  // `input` replaces the input options of the job. `state` may be null. It and the options must outlive the source.
  SplitSource(const JobOptions& options, InputOptions input, JobInputs inputs, StateFile* state);

  // Throws the error, if any, that stopped the first poll of the files. The error is held back until the caller has
  // checked that the state belongs to this query.
  void checkFirstPoll() const;

  // Passes the first few non-empty files to `wanted`, until it returns true. Call it only before anything is read.
  void peekFirstFiles(const std::function<bool(const InputFile&)>& wanted);

  // Lets the index skip parts of the files. Call it only before anything is read, and only if there are no checkpoints.
  void useIndex(IndexQuery query) { files_->useIndex(std::move(query)); }

  // Reads the files until they end or it is `pause`. A followed pipe may never end, so each gets only a short turn.
  void readInto(Run& run, std::chrono::steady_clock::time_point pause);

  // Whether the files have been read as far as they reached at the last poll.
  [[nodiscard]] bool isCaughtUp() const { return !files_; }
  [[nodiscard]] bool hasOpenPipe() const { return !pipes_.empty(); }
  // Whether all followed inputs were pipes, and have been closed.
  [[nodiscard]] bool hasEnded() const { return !hasFiles_ && pipes_.empty(); }
  // Looks for new data, and requires isCaughtUp(). Throws Error if it keeps failing to tell what is new.
  void poll();

  // Returns the queue that is being read, for showing progress. It is null once the source is caught up.
  [[nodiscard]] std::shared_ptr<const ChunkQueue> queueOfFiles() const { return files_; }
  [[nodiscard]] std::size_t inputCount() const { return inputCount_; }
  // Adds what the workers cannot know: the number of files, and the files that could not be listed or examined.
  void addTo(Account& account) const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  // A warning for each log whose end may not have been read.
  [[nodiscard]] const std::vector<std::string>& losses() const { return losses_; }

 private:
  [[nodiscard]] Split splitOf(const InputPath& file) const;
  void allowOtherFormats(std::span<const InputPath> files);
  void queueNewSplits(std::vector<InputPath> files);
  void takeNotes(const ChunkQueue& chunks);

  const JobOptions& options_;
  std::function<std::vector<InputPath>()> listFiles_;
  CheckpointStore ownStore_;
  CheckpointStore* store_;  // Null if each input is simply read once from its start.
  bool hasFiles_ = true;
  CheckpointStore::FromEnd fromEnd_ = CheckpointStore::FromEnd::kNever;
  InputOptions input_;

  std::shared_ptr<ChunkQueue> files_;
  std::list<ChunkQueue> pipes_;
  std::size_t pipeCount_ = 0;
  std::size_t inputCount_;
  std::exception_ptr firstPollError_;
  std::optional<std::chrono::steady_clock::time_point> failingSince_;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
  std::vector<std::string> losses_;
};

}  // namespace logmill

// What a pass reads: its inputs once through, or what the ledger finds new in them each time that it looks.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/account.h"
#include "engine/chunk_queue.h"
#include "engine/input_file.h"
#include "engine/run.h"
#include "input/paths.h"
#include "store/checkpoint/checkpoint_store.h"

namespace logmill {

class SplitSource {
 public:
  struct Source {
    Listing inputs;
    std::function<std::vector<InputPath>()> listFiles;  // needed with a ledger
    CheckpointStore* checkpoints;                       // of a state
    bool follows;
    CheckpointStore::FromEnd fromEnd;
  };

  SplitSource(Source source, InputOptions options);

  // Throws whatever stopped the first look at the files. That waits until the state is known to be this query's.
  void checkPlan() const;

  // Shows the first few files that are not empty, until `wanted` holds. Only before anything is read.
  void scout(const std::function<bool(const InputFile&)>& wanted);

  // A pipe is read only briefly if there is a `pause`, since it may never end.
  void readInto(Run& run, std::chrono::steady_clock::time_point pause);

  // Whether the files have been read as far as they went at the last look.
  [[nodiscard]] bool isCaughtUp() const { return !files_; }
  [[nodiscard]] bool hasOpenPipe() const { return !pipes_.empty(); }
  // While following: the inputs were all pipes, and are closed.
  [[nodiscard]] bool hasEnded() const { return !hasFiles_ && pipes_.empty(); }
  // Once caught up. Throws Error where it cannot tell what is new.
  void lookAgain();

  // For showing progress. Null once it is caught up.
  [[nodiscard]] std::shared_ptr<const ChunkQueue> queueOfFiles() const { return files_; }
  [[nodiscard]] std::size_t inputCount() const { return inputCount_; }
  // Puts in what the run cannot know: how many files there are, and those that could not be listed or examined.
  void addTo(Account& account) const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] const std::vector<std::string>& losses() const { return losses_; }

 private:
  void plan(std::vector<InputPath> files);
  void takeNotes(const ChunkQueue& chunks);

  std::function<std::vector<InputPath>()> listFiles_;
  CheckpointStore ownStore_;
  CheckpointStore* store_;  // null where each input is read once through
  bool follows_;
  bool hasFiles_ = true;
  CheckpointStore::FromEnd fromEnd_;
  InputOptions options_;

  std::shared_ptr<ChunkQueue> files_;
  std::list<ChunkQueue> pipes_;
  std::size_t pipeCount_ = 0;
  std::size_t inputCount_;
  std::exception_ptr firstPlanError_;
  std::optional<std::chrono::steady_clock::time_point> inDoubtSince_;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
  std::vector<std::string> losses_;
};

}  // namespace logmill

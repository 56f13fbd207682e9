#include "commands/split_source.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/error.h"
#include "base/stop_signal.h"
#include "commands/diagnostics.h"
#include "input/scope.h"
#include "input/source.h"
#include "store/checkpoint/log_file.h"

namespace logmill {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A follower can come on a log in the middle of being copied or replaced, which soon passes.
constexpr auto kLongestDoubt = 3s;
constexpr auto kTurnOfPipe = 200ms;

void addOnce(std::vector<std::string>& messages, std::string message) {
  if (std::find(messages.begin(), messages.end(), message) == messages.end()) messages.push_back(std::move(message));
}

}  // namespace

SplitSource::SplitSource(Source source, InputOptions options)
    : listFiles_(std::move(source.listFiles)),
      store_(source.checkpoints != nullptr || !source.follows ? source.checkpoints : &ownStore_),
      follows_(source.follows),
      fromEnd_(source.fromEnd),
      options_(std::move(options)),
      inputCount_(source.inputs.files.size()),
      failures_(std::move(source.inputs.problems)) {
  std::vector<InputPath>& inputs = source.inputs.files;
  if (store_ == nullptr) {
    files_ = std::make_shared<ChunkQueue>(wholeFiles(inputs), options_);
    return;
  }
  InputOptions ofPipes = options_;
  ofPipes.reader.isLive = true;
  for (const InputPath& input : inputs) {
    if (input.isStream()) pipes_.emplace_back(std::vector<Split>{{input}}, ofPipes);
  }
  pipeCount_ = pipes_.size();
  hasFiles_ = inputs.empty() || pipeCount_ < inputs.size();
  if (!isResumable(options_.reader.scope)) options_.reader.scope = Scope::kBeginning;
  try {
    plan(follows_ ? listFiles_() : std::move(inputs));
  } catch (const Error&) {
    firstPlanError_ = std::current_exception();
  }
}

void SplitSource::checkPlan() const {
  if (firstPlanError_) std::rethrow_exception(firstPlanError_);
}

void SplitSource::plan(std::vector<InputPath> files) {
  constexpr int kMostTries = 20;
  CheckpointStore::Plan plan;
  for (int tries = 1;; ++tries) {
    try {
      plan = store_->plan(files, {options_.reader.decoding, options_.format, fromEnd_, options_.keepGoing, follows_});
      break;
    } catch (const FileChanged&) {
      if (tries == kMostTries) throw;
      files = listFiles_();
    }
  }
  if (!plan.failures.empty() && !options_.keepGoing) throw Error(ExitCode::kIo, plan.failures.front());
  for (std::string& failure : plan.failures) addOnce(failures_, std::move(failure));
  if (fromEnd_ == CheckpointStore::FromEnd::kEverywhere) fromEnd_ = CheckpointStore::FromEnd::kWhereInDoubt;
  inputCount_ = files.size() + pipeCount_;
  files_ = std::make_shared<ChunkQueue>(std::move(plan.splits), options_);
}

void SplitSource::lookAgain() {
  assert(isCaughtUp());
  if (!hasFiles_) return;
  try {
    plan(listFiles_());
    inDoubtSince_.reset();
  } catch (const Error&) {
    if (!inDoubtSince_) inDoubtSince_ = Clock::now();
    if (Clock::now() - *inDoubtSince_ > kLongestDoubt || isStopRequested()) throw;
  }
}

void SplitSource::scout(const std::function<bool(const InputFile&)>& wanted) {
  bool isFound = false;
  const auto look = [&](const InputFile& file) { return isFound = wanted(file); };
  if (files_) files_->scout(look);
  if (!isFound && !pipes_.empty()) pipes_.front().scout(look);
}

void SplitSource::takeNotes(const ChunkQueue& chunks) {
  constexpr std::size_t kMostNotes = 12;
  for (const ChunkQueue::NotableFile& file : chunks.notableFiles()) {
    for (std::string& note : notesOn(file)) {
      if (notes_.size() < kMostNotes) addOnce(notes_, std::move(note));
    }
  }
}

void SplitSource::readInto(Run& run, Clock::time_point pause) {
  if (files_) {
    files_->pauseAt(pause);
    if (!files_->isDone()) run.read(*files_);
    takeNotes(*files_);
  }
  if (files_ && files_->isDone()) {
    for (std::string& loss : store_ != nullptr ? store_->advance(files_->results()) : std::vector<std::string>())
      losses_.push_back(std::move(loss));
    files_.reset();
  }
  for (ChunkQueue& pipe : pipes_) {
    pipe.pauseAt(Clock::now() + kTurnOfPipe);
    run.read(pipe);
    takeNotes(pipe);
  }
  pipes_.remove_if([](const ChunkQueue& pipe) { return pipe.isDone(); });
}

void SplitSource::addTo(Account& account) const {
  if (store_ != nullptr) account.counters.files = inputCount_;
  account.failures.insert(account.failures.end(), failures_.begin(), failures_.end());
}

}  // namespace logmill

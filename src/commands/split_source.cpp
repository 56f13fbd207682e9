#include "commands/split_source.h"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/signals.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/file_format.h"

namespace logmill {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A poll can fail while a log is being copied or replaced. That soon passes, so failures are ignored for this long.
constexpr auto kPollRetryPeriod = 3s;
constexpr auto kPipeTimeSlice = 200ms;

void addOnce(std::vector<std::string>& messages, std::string message) {
  if (std::ranges::count(messages, message) == 0) messages.push_back(std::move(message));
}

// Returns the notes that say how a file's format, header and titles were read.
std::vector<std::string> notesOn(const ChunkQueue::NotableFile& file) {
  const Detection& detection = file.detection;
  std::vector<std::string> notes;
  const auto add = [&](const std::string& note) { notes.push_back(concat(printable(file.name), ": ", note)); };
  if (!detection.titles.empty()) {
    constexpr std::size_t kMostQuoted = 3;
    std::vector<std::string> titles(detection.titles.size());
    std::ranges::transform(detection.titles, titles.begin(), quote);
    if (titles.size() > kMostQuoted) titles = {titles.front(), concat(titles.size() - 1, " more lines")};
    add(concat("skipped ", join(titles, " and "), titles.size() == 1 ? " as a title" : " as titles",
               detection.fileFormat.header.empty() ? "" : " above the header"));
  }
  if (detection.fitsNoPattern && detection.fileFormat.pattern.empty())
    add(concat("fits no format that was given, so it is read as ", detection.fileFormat.title()));
  if (detection.isOneDocument)
    add("is one JSON object, and so one record; --each NAME makes a record of each item of an array in it");
  if (detection.header == Detection::Header::kDetected) {
    add(concat("took ", quote(detection.fileFormat.header),
               " as the header; --no-header counts it as a row, and --header silences this"));
  } else if (detection.header == Detection::Header::kCannotTell) {
    add(concat("counted ", quote(join(detection.firstRow, ", ")),
               " as a row, since nothing shows whether it is a header; ",
               "--header skips it, and --no-header silences this"));
  }
  return notes;
}

}  // namespace

SplitSource::SplitSource(const JobOptions& options, InputOptions input, JobInputs inputs, StateFile* state)
    : options_(options),
      listFiles_(std::move(inputs.listAgain)),
      store_(state != nullptr ? &state->checkpoints() : (options.follows ? &ownStore_ : nullptr)),
      input_(std::move(input)),
      inputCount_(inputs.listing.files.size()),
      failures_(std::move(inputs.listing.problems)) {
  std::vector<InputPath>& files = inputs.listing.files;
  allowOtherFormats(files);
  if (store_ == nullptr) {
    std::vector<Split> splits(files.size());
    std::ranges::transform(files, splits.begin(), std::bind_front(&SplitSource::splitOf, this));
    files_ = std::make_shared<ChunkQueue>(std::move(splits), input_);
    return;
  }
  using enum CheckpointStore::FromEnd;
  if (options.startsFromEnd) fromEnd_ = state == nullptr || state->isNew() ? kEverywhere : kWhereAmbiguous;
  InputOptions ofPipes = input_;
  ofPipes.reader.isLive = true;
  for (const InputPath& file : files) {
    if (file.isStream()) pipes_.emplace_back(std::vector{splitOf(file)}, ofPipes);
  }
  pipeCount_ = pipes_.size();
  hasFiles_ = files.empty() || pipeCount_ < files.size();
  try {
    queueNewSplits(options.follows ? listFiles_() : std::move(files));
  } catch (const Error&) {
    firstPollError_ = std::current_exception();
  }
}

Split SplitSource::splitOf(const InputPath& file) const {
  Split split{.file = file, .isPiece = options_.isPiece(), .formatFrom = options_.samplePath};
  if (!options_.pieceOf.empty()) split.file.alias = options_.pieceOf;
  return split;
}

// If one file fits the user's patterns, another that does not may be a different kind of log. If none fits, a pattern
// is more likely to have a mistake in it, which the dropped lines will show.
void SplitSource::allowOtherFormats(std::span<const InputPath> files) {
  if (input_.format.patterns.empty() || files.size() < 2) return;
  input_.format.allowsOtherFormats = std::ranges::any_of(files, [this](const InputPath& path) {
    if (path.isStream()) return false;
    try {
      const InputFile file(splitOf(path), input_);
      return file.fileFormat() && !file.detection().fitsNoPattern;
    } catch (const Error&) {
      return false;  // The run reports the error when it comes to that file.
    }
  });
}

void SplitSource::checkFirstPoll() const {
  if (firstPollError_) std::rethrow_exception(firstPollError_);
}

// Asks the checkpoint store what is new in the files, and queues it for reading.
void SplitSource::queueNewSplits(std::vector<InputPath> files) {
  constexpr int kMostTries = 20;
  CheckpointStore::SplitList plan;
  // A file that is renamed while the inputs are listed may be missed, so an error or a missing log counts only if
  // a second listing gives the same files. This returns whether they differ.
  const auto listAgain = [&] {
    const auto identify = [](const InputPath& file) { return std::tie(file.path, file.status.st_ino); };
    const std::vector<InputPath> earlier = std::exchange(files, listFiles_());
    return !std::ranges::equal(files, earlier, {}, identify, identify);
  };
  for (int tries = 1;; ++tries) {
    try {
      plan = store_->makeSplits(files,
                                {input_.reader.decoding, input_.format, fromEnd_, input_.keepGoing, options_.follows});
      if (!plan.missesLog || tries == kMostTries || !listAgain()) break;
    } catch (const FileChanged&) {
      if (tries == kMostTries) throw;
      listAgain();
    } catch (const Error&) {
      if (tries == kMostTries || !listAgain()) throw;
    }
  }
  if (!plan.failures.empty() && !input_.keepGoing) throw Error(ExitCode::kIo, plan.failures.front());
  for (std::string& failure : plan.failures) addOnce(failures_, std::move(failure));
  if (fromEnd_ == CheckpointStore::FromEnd::kEverywhere) fromEnd_ = CheckpointStore::FromEnd::kWhereAmbiguous;
  for (Split& split : plan.splits) {
    if (!options_.pieceOf.empty()) split.file.alias = options_.pieceOf;
  }
  inputCount_ = files.size() + pipeCount_;
  files_ = std::make_shared<ChunkQueue>(std::move(plan.splits), input_);
}

void SplitSource::poll() {
  assert(isCaughtUp());
  if (!hasFiles_) return;
  try {
    queueNewSplits(listFiles_());
    failingSince_.reset();
  } catch (const Error&) {
    if (!failingSince_) failingSince_ = Clock::now();
    if (Clock::now() - *failingSince_ > kPollRetryPeriod || isStopRequested()) throw;
  }
}

void SplitSource::peekFirstFiles(const std::function<bool(const InputFile&)>& wanted) {
  bool isFound = false;
  const auto look = [&](const InputFile& file) { return isFound = wanted(file); };
  if (files_) files_->peekFirstFiles(look);
  if (!isFound && !pipes_.empty()) pipes_.front().peekFirstFiles(look);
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
    if (store_ != nullptr) std::ranges::move(store_->advance(), std::back_inserter(losses_));
    files_.reset();
  }
  for (ChunkQueue& pipe : pipes_) {
    pipe.pauseAt(Clock::now() + kPipeTimeSlice);
    run.read(pipe);
    takeNotes(pipe);
  }
  pipes_.remove_if([](const ChunkQueue& pipe) { return pipe.isDone(); });
}

void SplitSource::addTo(Account& account) const {
  if (store_ != nullptr) account.counters.files = inputCount_;
  // A later piece does not know the numbers of its lines, and the first piece has counted the file.
  if (!options_.samplePath.empty()) {
    account.firstDrops = {};
    account.counters.files = 0;
  }
  account.failures.insert(account.failures.end(), failures_.begin(), failures_.end());
}

}  // namespace logmill

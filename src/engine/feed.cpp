#include "engine/feed.h"

#include "base/error.h"
#include "base/text.h"

namespace logmill {

struct Feed::OpenFile {
  explicit OpenFile(std::size_t taskNumber) : number(taskNumber) {}

  struct Unplaced {
    std::uint64_t lines;
    std::vector<DroppedLine> firstDrops;
  };

  const std::size_t number;

  std::mutex reading;  // for the next four
  std::optional<InputFile> input;
  bool isExhausted = false;
  std::uint64_t chunksGiven = 0;
  std::uint64_t storedOffset = 0;

  // Under the feed's mutex.
  bool hasFailed = false;
  bool isRetired = false;
  std::size_t users = 0;
  std::uint64_t chunksPlaced = 0;
  std::uint64_t lines = 0;
  std::map<std::uint64_t, Unplaced> unplaced;
};

Feed::Feed(std::vector<Ledger::Task> tasks, const InputOptions& options, Account& account)
    : tasks_(std::move(tasks)), options_(options), account_(account), results_(tasks_.size()) {}

void Feed::scout(const std::function<bool(const InputFile&)>& wanted) {
  constexpr std::size_t kMostFilesHeld = 16;
  std::size_t held = 0;
  while (nextTask_ < tasks_.size() && held < kMostFilesHeld) {
    OpenFile& file = *scouted_.emplace_back(std::make_shared<OpenFile>(nextTask_++));
    open(file);
    if (file.input && file.input->reading().layout && wanted(*file.input)) return;
    // A regular file can be opened again when its turn comes.
    if (S_ISREG(tasks_[file.number].input.status.st_mode) && tasks_[file.number].input.path != "-") {
      held += file.input && file.input->reading().layout ? 1 : 0;
      file.input.reset();
    } else {
      ++held;
    }
  }
}

// Runs an action on the file. If it fails and the run is to keep going, notes that and returns false.
bool Feed::attempt(OpenFile& file, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (!options_.keepGoing || error.code() != ExitCode::kIo) throw;
    const std::lock_guard lock(mutex_);
    if (!std::exchange(file.hasFailed, true)) account_.failures.emplace_back(error.what());
    return false;
  }
}

void Feed::open(OpenFile& file) {
  file.isExhausted = !attempt(file, [&] { file.input.emplace(tasks_[file.number], options_); });
  if (!file.input) return;
  const std::lock_guard lock(mutex_);
  file.lines = file.input->isResumed() ? tasks_[file.number].from.lines : 0;
  if (!file.input->reading().headerIsGuess || file.input->isResumed() || file.number >= firstGuessedHeader_) return;
  firstGuessedHeader_ = file.number;
  account_.notes = {concat(printable(file.input->origin().name), ": took ", quote(file.input->reading().layout->header),
                           " as the header; --no-header counts it as a row, and --header silences this")};
}

std::shared_ptr<Feed::OpenFile> Feed::nextUnopened() {
  if (scouted_.empty()) return nextTask_ < tasks_.size() ? std::make_shared<OpenFile>(nextTask_++) : nullptr;
  std::shared_ptr<OpenFile> file = std::move(scouted_.front());
  scouted_.pop_front();
  return file;
}

// Picks a file to read from, and locks it.
std::shared_ptr<Feed::OpenFile> Feed::enter(std::unique_lock<std::mutex>& reading) {
  std::unique_lock lock(mutex_);
  for (std::size_t i = 0; i <= active_.size(); ++i) {
    if (i == active_.size()) {
      std::shared_ptr<OpenFile> fresh = i < filesAtOnce_ ? nextUnopened() : nullptr;
      if (!fresh) break;
      active_.push_back(std::move(fresh));
    }
    reading = std::unique_lock(active_[i]->reading, std::try_to_lock);
    if (!reading) continue;
    ++active_[i]->users;
    return active_[i];
  }
  if (active_.empty()) return nullptr;
  std::shared_ptr<OpenFile> file = *std::min_element(active_.begin(), active_.end(),
                                                     [](const auto& a, const auto& b) { return a->users < b->users; });
  ++file->users;
  lock.unlock();
  reading = std::unique_lock(file->reading);
  return file;
}

std::optional<Feed::Claim> Feed::next(Buffer& buffer) {
  while (!stopped_) {
    std::shared_ptr<OpenFile> file;
    std::unique_lock<std::mutex> reading;
    if (file = enter(reading); !file) break;
    // Should this throw, whoever waits for the file finds nothing more in it.
    if (!std::exchange(file->isExhausted, true)) {
      if (!file->input) open(*file);
      file->isExhausted = true;
      std::optional<Chunk> chunk;
      if (file->input) attempt(*file, [&] { chunk = file->input->next(buffer); });
      if (chunk) {
        file->isExhausted = false;
        const std::uint64_t offset = file->input->reader().storedOffset();
        bytesRead_ += offset - std::exchange(file->storedOffset, offset);
        return Claim{std::move(*chunk),     file,         file->chunksGiven++,     nextTurn_++,
                     file->input->origin(), file->number, file->input->isResumed()};
      }
    }
    {
      const std::lock_guard lock(mutex_);
      std::erase(active_, file);
      file->isRetired = true;
    }
    reading.unlock();
    leave(*file);
  }
  return std::nullopt;
}

bool Feed::release(const Claim& claim) {
  return attempt(*claim.file, [&] { claim.file->input->reader().release(claim.chunk.taken); });
}

std::uint64_t Feed::place(const Claim& claim, std::uint64_t lines, std::vector<DroppedLine> firstDrops) {
  OpenFile& file = *claim.file;
  std::unique_lock lock(mutex_);
  const std::uint64_t before = file.lines;
  file.unplaced.emplace(claim.numberInFile, OpenFile::Unplaced{lines, std::move(firstDrops)});
  while (!file.unplaced.empty() && file.unplaced.begin()->first == file.chunksPlaced) {
    OpenFile::Unplaced chunk = std::move(file.unplaced.extract(file.chunksPlaced++).mapped());
    for (DroppedLine& dropped : chunk.firstDrops) {
      std::optional<FirstDrop>& first = account_.firstDrops[indexOf(dropped.reason)];
      dropped.line += file.lines;
      if (!first || file.number < first->fileNumber)
        first = {file.number, std::string(claim.origin.name), std::move(dropped)};
    }
    file.lines += chunk.lines;
  }
  lock.unlock();
  leave(file);
  return before;
}

// The last to leave a file that has no more chunks checks that it was read whole.
void Feed::leave(OpenFile& file) {
  {
    const std::lock_guard lock(mutex_);
    if (--file.users > 0 || !file.isRetired || !file.input) return;
    ++account_.counters.files;
  }
  const bool isWhole = attempt(file, [&] { file.input->reader().verify(); });
  Progress& progress = results_[file.number].emplace(file.input->progress());
  progress.lines = file.lines;
  progress.hasUnread |= !isWhole;
}

}  // namespace logmill

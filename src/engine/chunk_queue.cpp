// Why every line is counted once and gets the right number, however the workers interleave:
//
// Chunks of a file are cut under that file's lock, so they are disjoint, complete and numbered in order. Parsing needs
// no lock. A chunk's line numbers are unknown until all earlier chunks have been parsed, so each chunk is completed
// with its count of lines, and the worker that fills the last gap numbers all that were waiting. A file counts its
// users, and the last to leave it verifies that it did not change under any of them.
//
// The queue's mutex may be taken under a file's lock. The other way round a file's lock is only ever tried, so the two
// cannot deadlock.
#include "engine/chunk_queue.h"

#include <algorithm>
#include <cassert>
#include <string_view>
#include <thread>

#include "base/error.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "input/paths.h"

namespace logmill {
namespace {

bool isNotable(const Detection& detection) {
  return detection.header != Detection::Header::kNoDoubt || !detection.titles.empty() || detection.fitsNoPattern ||
         detection.isOneDocument;
}

}  // namespace

struct ChunkQueue::OpenFile {
  explicit OpenFile(std::size_t splitNumber) : number(splitNumber) {}

  const std::size_t number;

  std::mutex readLock;  // Guards the next six members.
  std::unique_ptr<FileIndex> index;
  std::optional<InputFile> input;
  bool isUnread = false;  // The index has accounted for the whole file, which is not opened.
  bool isExhausted = false;
  std::uint64_t chunksGiven = 0;
  std::uint64_t storedOffset = 0;

  // The queue's mutex guards the remaining members.
  bool hasFailed = false;
  bool isRetired = false;
  std::size_t users = 0;
  std::thread::id lastReader;
  std::uint64_t chunksCompleted = 0;
  std::uint64_t lines = 0;
  bool hasRecord = false;
  std::map<std::uint64_t, ChunkCounts> pendingCounts;
};

ChunkQueue::ChunkQueue(std::vector<Split> splits, InputOptions options)
    : splits_(std::move(splits)), options_(std::move(options)) {}

std::uint64_t ChunkQueue::totalBytes() const {
  std::uint64_t total = 0;
  for (const Split& split : splits_) {
    if (!S_ISREG(split.file.status.st_mode)) return 0;
    const auto size = static_cast<std::uint64_t>(split.file.status.st_size);
    total += size - (split.mayGrow ? std::min(size - 1, split.begin.bookmark.offset) : 0);
  }
  return total;
}

std::vector<ChunkQueue::NotableFile> ChunkQueue::notableFiles() const {
  std::vector<NotableFile> files;
  files.reserve(notable_.size());
  for (const auto& [kind, file] : notable_) {
    if (file.number <= lastFile_) files.push_back(file);
  }
  std::ranges::sort(files, {}, &NotableFile::number);
  return files;
}

void ChunkQueue::peekFirstFiles(const std::function<bool(const InputFile&)>& wanted) {
  constexpr std::size_t kMostFilesHeld = 16;
  std::size_t held = 0;
  while (nextSplit_ < splits_.size() && held < kMostFilesHeld) {
    OpenFile& file = *peeked_.emplace_back(std::make_shared<OpenFile>(nextSplit_++));
    open(file);
    // Release any permit for a long line, or opening the next file could wait for it forever.
    if (file.input) file.input->reader().takePermit();
    if (file.input && file.input->fileFormat() && wanted(*file.input)) return;
    // A regular file can be opened again when its turn comes.
    if (!splits_[file.number].file.isStream()) {
      held += file.input && file.input->fileFormat() ? 1 : 0;
      file.input.reset();
    } else {
      ++held;
    }
  }
}

// Runs an action on the file. Returns false if the file has changed, or if the action fails with an I/O error and the
// run keeps going. An error waits for the turn of `chunk`, since earlier output comes first and may be all that is
// needed.
bool ChunkQueue::attempt(OpenFile& file, std::uint64_t chunk, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const FileChanged&) {
    return false;  // Its lines are left for a later split.
  } catch (const Error& error) {
    awaitTurn(file.number, chunk);
    if (lastFile_ != SIZE_MAX) return false;
    if (!options_.keepGoing || error.code() != ExitCode::kIo) throw;
    const std::lock_guard lock(mutex_);
    if (!std::exchange(file.hasFailed, true)) account_.failures.emplace_back(error.what());
    return false;
  }
}

// In a sequenced queue, the output of a later file is held until its turn. A pause or a pipe could delay that for long,
// so files are then read one at a time.
void ChunkQueue::setWorkers(std::size_t count, bool isSequenced) {
  const bool isReadThrough = pauseAt_ == std::chrono::steady_clock::time_point::max() && totalBytes() > 0;
  filesAtOnce_ = isSequenced && !isReadThrough ? 1 : count;
  isSequenced_ = isSequenced;
}

void ChunkQueue::open(OpenFile& file) {
  const auto awaitOwnTurn = [this, number = file.number] { awaitTurn(number, 0); };
  file.isExhausted = !attempt(file, 0, [&] { file.input.emplace(splits_[file.number], options_, awaitOwnTurn); });
  if (!file.input) return;
  const Split& split = splits_[file.number];
  file.lines = file.input->isResumed() ? split.begin.lines : 0;
  if (split.mayGrow) file.storedOffset = split.begin.bookmark.offset;
  if (split.isSkipped) return skipSplit(file);

  const std::lock_guard lock(mutex_);
  const Detection& detection = file.input->detection();
  if (file.input->isResumed() || !isNotable(detection)) return;
  const NotableFile notable{file.number, std::string(file.input->origin().name), detection};
  const std::tuple kind(detection.header, detection.titles.empty(), detection.fitsNoPattern, detection.isOneDocument);
  NotableFile& first = notable_.try_emplace(kind, notable).first->second;
  if (file.number < first.number) first = notable;
}

// A skipped split is still cut into chunks, to count its lines and to keep its framer up to date.
void ChunkQueue::skipSplit(OpenFile& file) {
  Buffer buffer;
  file.hasRecord = true;
  while (const std::optional<Chunk> chunk = file.input->next(buffer)) {
    const std::string_view text = chunk->text;
    file.lines += chunk->skippedLines + static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
    if (!chunk->isRemainder && !text.empty() && !text.ends_with('\n')) ++file.lines;
    file.input->reader().release(chunk->taken);
  }
}

std::shared_ptr<ChunkQueue::OpenFile> ChunkQueue::nextUnopened() {
  if (peeked_.empty()) return nextSplit_ < splits_.size() ? std::make_shared<OpenFile>(nextSplit_++) : nullptr;
  std::shared_ptr<OpenFile> file = std::move(peeked_.front());
  peeked_.pop_front();
  return file;
}

// Picks a file to read from, and locks it. A worker first tries the file that it read last, whose decoder is in its
// core's cache. A sequenced queue prefers the earliest file instead, whose output is needed soonest.
std::shared_ptr<ChunkQueue::OpenFile> ChunkQueue::enter(std::unique_lock<std::mutex>& readLock) {
  const std::thread::id self = std::this_thread::get_id();
  const auto tryToEnter = [&](const std::shared_ptr<OpenFile>& file) {
    readLock = std::unique_lock(file->readLock, std::try_to_lock);
    if (!readLock) return false;
    ++file->users;
    file->lastReader = self;
    return true;
  };
  std::unique_lock lock(mutex_);
  for (const std::shared_ptr<OpenFile>& file : active_) {
    if (!isSequenced_ && file->lastReader == self && tryToEnter(file)) return file;
  }
  if (const auto idle = std::ranges::find_if(active_, tryToEnter); idle != active_.end()) return *idle;
  if (std::shared_ptr<OpenFile> fresh = active_.size() < filesAtOnce_ ? nextUnopened() : nullptr) {
    if (tryToEnter(active_.emplace_back(fresh))) return fresh;
  }
  if (active_.empty()) return nullptr;
  std::shared_ptr<OpenFile> file = *std::ranges::min_element(active_, {}, &OpenFile::users);
  ++file->users;
  lock.unlock();
  readLock = std::unique_lock(file->readLock);
  return file;
}

std::optional<ChunkQueue::Task> ChunkQueue::skipUnopened(const std::shared_ptr<OpenFile>& file) {
  const std::optional<std::uint64_t> formatHash = index_ ? index_->knownFormatOf(file->number) : std::nullopt;
  if (!formatHash) return std::nullopt;
  std::unique_lock lock(mutex_);
  const auto found = boundFormats_.find(*formatHash);
  if (found == boundFormats_.end()) return std::nullopt;
  const auto& [fileFormat, detection, binding] = found->second;
  lock.unlock();
  std::optional<BlockSummary> blocks = index_->skipUnopened(file->number, binding);
  if (!blocks) return std::nullopt;
  const InputPath& listed = splits_[file->number].file;
  const std::uint64_t bytes = blocks->end;
  bytesRead_ += static_cast<std::uint64_t>(listed.status.st_size);
  file->isUnread = true;
  return Task{.chunk = {.fileFormat = fileFormat, .unread = std::move(blocks), .bytes = bytes},
              .file = file,
              .numberInFile = file->chunksGiven++,
              .origin = {listed.name(), listed.status.st_mtime},
              .fileNumber = file->number,
              .detection = &detection};
}

// Tables and plain text must be opened in every run, because the names that a query uses can decide whether a first row
// is a header.
void ChunkQueue::openIndex(const std::shared_ptr<OpenFile>& file, const Bind& bind) {
  InputFile& input = *file->input;
  const Detection& detection = input.detection();
  if (!index_ || !input.fileFormat()) return;
  std::optional<FormatBinding> binding = bind({.chunk = {input.fileFormat()},
                                               .file = file,
                                               .origin = input.origin(),
                                               .fileNumber = file->number,
                                               .detection = &detection});
  if (!binding) return;
  binding->formatHash = checksum(join(folderNamesIn(input.origin().name), "/"), hashOf(*input.fileFormat()));
  const bool needsOpening = isNotable(detection) || detection.fitsNoLine || detection.fileFormat.isTable() ||
                            detection.fileFormat.format == "text";
  file->index = index_->open(file->number, input.reader(), *binding, needsOpening);
  input.use(file->index.get());
  const std::lock_guard lock(mutex_);
  if (!needsOpening && !boundFormats_.contains(binding->formatHash))
    boundFormats_[binding->formatHash] = {input.fileFormat(), detection, *binding};
}

// Cuts the file's next chunk. The file is marked as exhausted during the call, so that if it throws, the workers that
// wait for the file do not read on.
std::optional<ChunkQueue::Task> ChunkQueue::nextOf(const std::shared_ptr<OpenFile>& file, Buffer& buffer,
                                                   const Bind& bind) {
  if (std::exchange(file->isExhausted, true)) return std::nullopt;
  if (!file->input) {
    if (std::optional<Task> task = skipUnopened(file)) return task;
    open(*file);
    file->isExhausted = true;
  }
  if (!file->input) return std::nullopt;
  InputFile& input = *file->input;
  std::optional<Chunk> chunk;
  attempt(*file, file->chunksGiven, [&] {
    if (file->chunksGiven == 0) openIndex(file, bind);
    chunk = input.next(buffer);
  });
  if (!chunk) return std::nullopt;
  file->isExhausted = false;
  const std::uint64_t offset = input.reader().storedOffset();
  bytesRead_ += offset - std::exchange(file->storedOffset, offset);
  return Task{.chunk = std::move(*chunk),
              .file = file,
              .numberInFile = file->chunksGiven++,
              .linesBeforeSplit = input.isResumed() ? splits_[file->number].begin.lines : 0,
              .origin = input.origin(),
              .fileNumber = file->number,
              .isResumed = input.isResumed(),
              .detection = &input.detection(),
              .index = file->index.get()};
}

std::optional<ChunkQueue::Task> ChunkQueue::next(Buffer& buffer, const Bind& bind) {
  while (!stopped_ && std::chrono::steady_clock::now() < pauseAt_) {
    std::shared_ptr<OpenFile> file;  // Declared first, so that the lock is released before the file can be destroyed.
    std::unique_lock<std::mutex> readLock;
    if (file = enter(readLock); !file) break;
    if (!file->isExhausted && file->input) file->input->lookAhead(readLock);
    if (std::optional<Task> task = nextOf(file, buffer, bind)) return task;
    {
      const std::lock_guard lock(mutex_);
      std::erase(active_, file);
      file->isRetired = true;
    }
    readLock.unlock();
    leave(*file);
  }
  return std::nullopt;
}

bool ChunkQueue::release(const Task& task) {
  return task.file->isUnread ||
         attempt(*task.file, task.numberInFile, [&] { task.file->input->reader().release(task.chunk.taken); });
}

void ChunkQueue::complete(const Task& task, ChunkCounts counts) {
  OpenFile& file = *task.file;
  std::unique_lock lock(mutex_);
  file.pendingCounts.emplace(task.numberInFile, std::move(counts));
  while (!file.pendingCounts.empty() && file.pendingCounts.begin()->first == file.chunksCompleted) {
    ChunkCounts chunk = std::move(file.pendingCounts.extract(file.chunksCompleted++).mapped());
    account_.addFirstDrops(chunk.firstDrops, file.number, task.origin.name, file.lines);
    if (chunk.summary) task.index->add(*chunk.summary, chunk.endsBlock);
    file.lines += chunk.lines;
    file.hasRecord |= chunk.hasRecord;
  }
  lock.unlock();
  leave(file);
}

// The last worker to leave an exhausted file verifies that it was read whole. Only then may the output of later files
// be delivered.
void ChunkQueue::leave(OpenFile& file) {
  {
    const std::lock_guard lock(mutex_);
    assert(file.users > 0);
    if (--file.users > 0 || !file.isRetired) return;
    account_.counters.files += file.input || file.isUnread ? 1 : 0;
  }
  const bool isIntact = file.input && attempt(file, file.chunksGiven, [&] { file.input->reader().verify(); });
  if (isSequenced_) sequencer_.submit({file.number, file.chunksGiven, /*isEndOfFile=*/true}, SIZE_MAX);
  if (isIntact && file.index && !file.hasFailed && !stopped_)
    index_->close(file.number, *file.index, file.input->reader());
  const Split& split = splits_[file.number];
  if (!split.onEnd || !file.input) return;
  ReadPosition end = file.input->position(file.lines, file.hasRecord);
  end.hasUnread |= !isIntact;
  split.onEnd(end, file.input->ends());
}

}  // namespace logmill

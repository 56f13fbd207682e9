#include "input/line_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>

#include "base/hash.h"
#include "base/signals.h"
#include "base/text/text.h"
#include "input/stream.h"

namespace logmill {
namespace {

// A mapped chunk is large, to spread the cost of releasing it. A chunk that is read is small, so that it is still in
// the cache when it is parsed. A decoded chunk is in between, so that a decoder does not change threads often.
// A mapped chunk counts as resident while it is in use, so many threads get smaller ones.
constexpr std::size_t kMappedBytesOfAll = 32 * kMiB;
constexpr std::size_t kLeastMappedChunkBytes = kMiB;
constexpr std::size_t kMostMappedChunkBytes = 4 * kMiB;
constexpr std::size_t kReadChunkBytes = 256 * kKiB;
constexpr std::size_t kDecodedChunkBytes = kMiB;
constexpr std::size_t kFirstChunkBytes = 64 * kKiB;
constexpr std::size_t kSmallestMappedFile = kMiB;  // Unmapping interrupts every other thread.

constexpr off_t kSmallestHelpedArchive = 256 * kKiB;
// The search for a line's end advances by at most this much at a time, so that little is buffered beyond the line.
constexpr std::size_t kLongestStep = 2 * kMiB;

// The limit on a line does not count its CRLF.
constexpr std::size_t kLongestWithEnding = kMaxLineBytes + 2;

// Returns the size of the whole lines at the start of `text`, up to the first that is too long.
std::size_t wholeLinesIn(std::string_view text) {
  for (std::size_t size = 0;;) {
    const std::string_view reach = text.substr(size, kLongestWithEnding);
    const void* newline = reach.empty() ? nullptr : memrchr(reach.data(), '\n', reach.size());
    if (newline == nullptr) return size;
    size = between(text.data(), static_cast<const char*>(newline) + 1).size();
    if (endOf(reach) == endOf(text)) return size;
  }
}

}  // namespace

LineReader::LineReader(const std::string& path, const ReaderOptions& options)
    : helpers_(options.helpers),
      awaitLongLine_(options.awaitLongLine),
      file_(File::openInput(path, options.name)),
      status_(file_.status()),
      startAtOpen_(storedStart()) {
  if (S_ISFIFO(status_.st_mode)) fcntl(file_.descriptor(), F_SETPIPE_SZ, kMiB);
  const auto start = static_cast<std::uint64_t>(lseek(file_.descriptor(), 0, SEEK_CUR));
  Decoding decoding = options.decoding;
  decoding.mayGrow = options.isResumable && options.mayGrow && S_ISREG(status_.st_mode);
  if (options.startsMidFile) {
    content_.text = std::make_unique<FileStream>(file_);
  } else if (options.isLive && !S_ISREG(status_.st_mode)) {
    content_ = openLiveContent(file_, decoding, kSampleLines);
  } else {
    const bool isWorthHelp =
        S_ISREG(status_.st_mode) && (status_.st_size >= kSmallestHelpedArchive || options.mapping == Mapping::kAlways);
    content_ = openContent(file_, decoding, {isWorthHelp ? helpers_.get() : nullptr, [this] { awaitPermit(); }});
  }
  resumable_ = options.isResumable;
  awaitsLastLine_ = resumable_ && options.mayGrow && !content_.isCompressed;

  const bool isPlainFile = content_.encodings.empty() && S_ISREG(status_.st_mode);
  if (isPlainFile) status_.st_size = std::min(status_.st_size, options.listedSize);
  const auto size = static_cast<std::uint64_t>(status_.st_size);
  // A live log is not mapped, since it may be truncated at any moment. Bytes that were read survive that, and mapped
  // bytes do not.
  if (isPlainFile && options.mapping != Mapping::kNever && !awaitsLastLine_ &&
      size >= (options.mapping == Mapping::kAlways ? 1 : kSmallestMappedFile)) {
    source_ = mappedSource(file_, start + content_.skippedBytes, size);
  }
  isMapped_ = source_ != nullptr;
  if (isMapped_) {
    // Another process that shares standard input then sees it as read.
    lseek(file_.descriptor(), status_.st_size, SEEK_SET);
    chunkBytes_ =
        std::clamp(std::bit_floor(kMappedBytesOfAll / options.threads), kLeastMappedChunkBytes, kMostMappedChunkBytes);
  } else {
    isRange_ = isPlainFile && resumable_;
    canSeek_ = isRange_ || (isPlainFile && path != "-");
    source_ = streamSource(isRange_ ? restOfRange() : std::move(content_.text));
    chunkBytes_ = content_.isCompressed ? kDecodedChunkBytes : kReadChunkBytes;
  }
  content_.text.reset();
  if (options.chunkBytes > 0) chunkBytes_ = std::min(options.chunkBytes, kMaxLineBytes);
  startsSmall_ = options.startsSmall;
}

LineReader::Lines LineReader::peek(std::size_t least) {
  using Kind = Lines::Kind;
  if (leftUnfinishedLine_) return {};
  const std::size_t chunkBytes = startsSmall_ ? std::min(chunkBytes_, kFirstChunkBytes + offset_) : chunkBytes_;
  for (std::size_t wanted = least;;) {
    if (wanted > std::max(chunkBytes_, kLongestStep)) awaitPermit();
    const auto [text, reachesEnd, isPaused] = source_->peek(wanted, std::max(wanted, chunkBytes));
    if (text.starts_with('\0')) {
      skipBytes(text.substr(0, text.find_first_not_of('\0')));
      continue;
    }
    const std::size_t whole = wholeLinesIn(text);
    const bool nextIsTooLong = text.size() - whole >= kLongestWithEnding;
    if (reachesEnd && !nextIsTooLong && !awaitsLastLine_ && !endedEarly()) {
      return {text.empty() ? Kind::kNone : Kind::kWhole, text, true};
    }
    if (isPaused && !nextIsTooLong)
      return {whole > 0 ? Kind::kWhole : Kind::kNotYet, text.substr(0, whole), /*cannotGrow=*/true,
              /*mayGrowLater=*/true};
    const bool cannotGrow = reachesEnd || nextIsTooLong;
    if (whole >= least || (whole > 0 && cannotGrow))
      return {Kind::kWhole, text.substr(0, whole), cannotGrow, awaitsLastLine_ && !nextIsTooLong};
    if (nextIsTooLong) return {Kind::kTooLong, {}, true};
    if (reachesEnd) {
      leftUnfinishedLine_ = !text.empty() && resumable_;
      return text.empty() || leftUnfinishedLine_ ? Lines{} : Lines{Kind::kCutOff, text, true};
    }
    wanted = std::min({2 * text.size(), text.size() + kLongestStep, whole + kLongestWithEnding});
  }
}

LineReader::Lines LineReader::sample(std::size_t count) {
  for (std::size_t least = 1;;) {
    Lines lines = peek(least);
    if (lines.kind != Lines::Kind::kWhole) return lines;
    std::size_t size = 0;
    std::size_t found = 0;
    for (; size < lines.text.size() && size < kSampleBytes && found < count; ++found) {
      size = std::min(lines.text.find('\n', size), lines.text.size() - 1) + 1;
    }
    const bool isDone = lines.cannotGrow || size >= kSampleBytes || found == count;
    lines.text = lines.text.substr(0, size);
    lines.cannotGrow = found < count;
    if (isDone) return lines;
    least = size + 1;
  }
}

std::string_view LineReader::linesAhead(std::uint64_t distance, std::size_t mostChunks) {
  if (!isMapped_ || distance > mostChunks * chunkBytes_) return {};
  std::string_view text = peekBytes(distance + chunkBytes_);
  text.remove_prefix(std::min<std::uint64_t>(distance, text.size()));
  return text.substr(0, wholeLinesIn(text));
}

// Only the sample of a pipe is checked, since more of its bytes may take long to come.
void LineReader::checkIsText() {
  constexpr std::size_t kCheckedBytes = 64 * kKiB;
  const Lines lines = sample(kSampleLines);
  const bool isEnough =
      !S_ISREG(status_.st_mode) && (lines.kind == Lines::Kind::kWhole || lines.kind == Lines::Kind::kNotYet);
  refuseBinary(isEnough ? lines.text.substr(0, kCheckedBytes) : peekBytes(kCheckedBytes), file_.name());
}

std::string_view LineReader::take(std::size_t size, Buffer& holder) {
  const std::string_view taken = source_->take(size, holder);
  remember(taken);
  return taken;
}

std::string_view LineReader::takeLongLine(Buffer& holder) {
  const std::string_view start = peekBytes(kKeptOfLongLine);
  holder.reset(kKeptOfLongLine, start);
  const auto before = std::tuple(offset_, head_, tail_);
  for (bool ended = false; !ended;) {
    const auto [text, reachesEnd, isPaused] = source_->peek(kMiB, kMiB);
    if (text.empty() && isPaused && !isStopRequested()) continue;
    if (text.empty() && awaitsLastLine_) {
      std::tie(offset_, head_, tail_) = before;
      leftUnfinishedLine_ = true;
      return {};
    }
    const std::size_t newline = text.find('\n');
    ended = text.empty() || newline != kNotFound;
    skipBytes(text.substr(0, newline == kNotFound ? kNotFound : newline + 1));
  }
  return {holder.data(), start.size()};
}

void LineReader::release(std::string_view taken) {
  if (!source_->release(taken)) failShrunk();
}

void LineReader::verify() const {
  if (endedEarly()) std::rethrow_exception(source_->failure());
  if (!S_ISREG(status_.st_mode) || (isRange_ && awaitsLastLine_)) return;
  if (!source_->release({}) || !isIntact()) failShrunk();
}

bool LineReader::isIntact() const {
  return file_.status().st_size >= status_.st_size && storedStart().starts_with(startAtOpen_);
}

void LineReader::skipTo(std::uint64_t offset) {
  const auto skipUpTo = [this](std::uint64_t end) {
    while (offset_ < end) {
      const std::string_view text = peekBytes(std::min<std::uint64_t>(end - offset_, kMiB));
      if (text.empty()) return;
      skipBytes(text);
    }
  };
  skipUpTo(std::min<std::uint64_t>(offset, kKeptAtEachEnd));
  // In a plain file, only the bytes that are kept need be touched.
  const auto size = static_cast<std::uint64_t>(status_.st_size);
  const std::uint64_t end = std::min(offset, size - std::min(size, content_.skippedBytes));
  if (isMapped_ && end > offset_ + kKeptAtEachEnd) {
    offset_ += source_->skip(end - offset_ - kKeptAtEachEnd);
  } else if (canSeek_ && end > offset_ + kKeptAtEachEnd) {
    offset_ = end - kKeptAtEachEnd;
    isRange_ = true;
    source_ = streamSource(restOfRange());
  }
  skipUpTo(offset);
}

void LineReader::forEachRun(const std::function<void(std::uint64_t offset, std::string_view lines)>& visit) {
  Buffer holder;
  for (Lines next = peek(1); next.kind == Lines::Kind::kWhole; next = peek(1)) {
    const std::uint64_t start = offset_;
    visit(start, take(next.text.size(), holder));
  }
}

Bookmark LineReader::bookmark() const {
  const std::size_t size = std::min(head_.size(), Bookmark::kHashedBytes);
  return {offset_, checksum(std::string_view(head_).substr(0, size)),
          checksum(std::string_view(tail_).substr(tail_.size() - size))};
}

std::uint64_t LineReader::storedOffset() const {
  const off_t position = isMapped_ || isRange_ ? -1 : lseek(file_.descriptor(), 0, SEEK_CUR);
  return position >= 0 ? static_cast<std::uint64_t>(position) : content_.skippedBytes + offset_;
}

// A log may be emptied and filled again between two reads, and its new text must not be taken for the rest of the old.
std::unique_ptr<Stream> LineReader::restOfRange() const {
  return std::make_unique<FileRangeStream>(file_, content_.skippedBytes + offset_, status_.st_size,
                                           [this] { return isIntact(); });
}

void LineReader::checkIsAsListed(const InputPath& listed, const StoredStart& start) const {
  if (!sameFile(status_, listed.status) || status_.st_size < listed.status.st_size || !start.isStartOf(startAtOpen_))
    throw FileChanged(listed.name());
}

void LineReader::awaitPermit() {
  if (awaitLongLine_ && !permit_) permit_ = awaitLongLine_();
}

void LineReader::remember(std::string_view passed) {
  offset_ += passed.size();
  if (!resumable_) return;
  head_ += passed.substr(0, kKeptAtEachEnd - head_.size());
  tail_ += passed.substr(passed.size() - std::min(passed.size(), kKeptAtEachEnd));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kKeptAtEachEnd));
}

void LineReader::skipBytes(std::string_view bytes) {
  remember(bytes);
  source_->skip(bytes.size());
}

// Returns the file's first bytes, by which a rewrite is noticed. The kernel's files, such as those in /proc, have no
// blocks and change with every read, so they give none.
std::string LineReader::storedStart() const {
  std::string start(S_ISREG(status_.st_mode) && status_.st_blocks > 0 ? kKiB : 0, '\0');
  start.resize(file_.readAt(start.data(), start.size(), 0));
  return start;
}

void LineReader::failShrunk() const { failFile(file_.name(), "it shrank or was rewritten while it was being read"); }

}  // namespace logmill

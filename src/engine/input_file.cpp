#include "engine/input_file.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/signals.h"
#include "format/detect.h"
#include "format/formats.h"

namespace logmill {
namespace {

using Kind = LineReader::Lines::Kind;

// Makes the chunk own this text, and pads it.
void own(Chunk& chunk, std::string text) {
  const std::size_t size = text.size();
  chunk.owned = std::make_unique<std::string>(std::move(text.append(kPadding, '\0')));
  chunk.text = {chunk.owned->data(), size};
}

std::int64_t modifiedSecondsOf(const struct stat& status) {
  return S_ISREG(status.st_mode) ? status.st_mtime : std::time(nullptr);
}

LineReader readerFor(const Split& split, ReaderOptions options, std::function<void()> awaitTurn) {
  // A long line waits for its file's turn, so that no large output is held while earlier files are read.
  if (options.awaitLongLine) {
    options.awaitLongLine = [awaitTurn = std::move(awaitTurn), awaitMemory = std::move(options.awaitLongLine)] {
      awaitTurn();
      return awaitMemory();
    };
  }
  options.name = split.file.alias;
  options.isResumable = split.onEnd != nullptr;
  if (options.isResumable) options.listedSize = split.file.status.st_size;
  options.startsMidFile = !split.formatFrom.empty();
  options.mayGrow = split.mayGrow;
  try {
    return {split.file.path, options};
  } catch (const MissingFile&) {
    if (options.isResumable) throw FileChanged(split.file.name());
    throw;
  }
}

}  // namespace

InputFile::InputFile(const Split& split, const InputOptions& options, std::function<void()> awaitTurn)
    : name_(split.file.name()),
      reader_(readerFor(split, options.reader, std::move(awaitTurn))),
      modifiedSeconds_(modifiedSecondsOf(reader_.status())),
      from_(split.begin),
      onLines_(split.onLines),
      mayContinue_(split.onEnd && split.mayGrow) {
  if (split.onEnd) reader_.checkIsAsListed(split.file, split.start);
  split.formatFrom.empty() ? detectFormat(options) : borrowFormat(split.formatFrom, split.file.alias, options);
  if (fileFormat_) framer_ = framerOf(*fileFormat_, /*seesWholeFile=*/!split.isPiece);
  if (from_.bookmark.offset > 0) resume();
  if (preambleEnd_ > reader_.offset()) skipLines(preambleEnd_ - reader_.offset());
}

void InputFile::detectFormat(const InputOptions& options) {
  reader_.checkIsText();
  for (LineReader::Lines lines = takeSample(); lines.kind != Kind::kNone && lines.kind != Kind::kCutOff;
       lines = takeSample()) {
    if (lines.kind == Kind::kTooLong) {
      Buffer buffer;
      if (std::optional<Chunk> chunk = read(buffer)) {
        own(*chunk, std::string(chunk->text));
        earlyChunks_.push_back(std::move(*chunk));
      }
    } else if (lines.kind == Kind::kWhole && tryDetecting(lines, options)) {
      return;
    } else if (lines.mayGrowLater && !S_ISREG(reader_.status().st_mode) && isStopRequested()) {
      awaitsRecord_ = true;
      return;
    }
  }
}

// Returns false if the lines do not show a format yet. Once a log has had a record, its format is always detected from
// the same lines.
bool InputFile::tryDetecting(LineReader::Lines lines, const InputOptions& options) {
  if (from_.sampleEnd > reader_.offset()) lines.text = lines.text.substr(0, from_.sampleEnd - reader_.offset());
  const Sample sample(lines.text);
  if (sample.lines.empty()) {
    skipLines(lines.text.size());
    return false;
  }
  Detection detection = detect(sample, options.format);
  const bool mayGetRows = lines.cannotGrow && lines.mayGrowLater && from_.bookmark.offset <= reader_.offset();
  if (detection.isPremature && mayGetRows) {
    awaitsRecord_ = mayContinue_;
    return awaitsRecord_;
  }

  detection_ = std::move(detection);
  detection_.fileFormat.encoding = reader_.encoding();
  fileFormat_ = std::make_shared<FileFormat>(detection_.fileFormat);
  preambleEnd_ = reader_.offset() + detection_.preambleBytes;
  sampleEnd_ = reader_.offset() + lines.text.size();
  return true;
}

LineReader::Lines InputFile::takeSample() {
  constexpr std::size_t kGrowth = 8;
  for (std::size_t count = LineReader::kSampleLines;; count *= kGrowth) {
    const LineReader::Lines lines = reader_.sample(count);
    if (lines.kind != Kind::kWhole || lines.cannotGrow || !needsLongerSample(lines.text)) return lines;
  }
}

// Takes the file format from another file. The Detection is not kept, since the split that reads the start of the log
// reports on it.
void InputFile::borrowFormat(const std::string& path, const std::string& alias, const InputOptions& options) {
  InputOptions ofSample = options;
  ofSample.reader.awaitLongLine = nullptr;
  const InputFile sample({{.path = path, .alias = alias}}, ofSample);
  fileFormat_ = sample.fileFormat_;
  modifiedSeconds_ = sample.modifiedSeconds_;
}

void InputFile::resume() {
  if (from_.bookmark.offset <= reader_.offset()) return;  // Only blank lines were read before this split.
  earlyChunks_.clear();
  reader_.skipTo(from_.bookmark.offset);
  if (reader_.bookmark() != from_.bookmark) throw FileChanged(name_);
  if (framer_) framer_->restore(ByteReader(from_.framerState));
  countedBytes_ = reader_.skippedBytes() + reader_.offset();
  isResumed_ = true;
}

void InputFile::skipLines(std::size_t size) {
  if (earlyChunks_.empty() || earlyChunks_.back().verdictForAll) earlyChunks_.emplace_back();
  const std::string_view text = reader_.peekBytes(size);
  earlyChunks_.back().fileFormat = fileFormat_;
  earlyChunks_.back().skippedLines +=
      static_cast<std::uint64_t>(std::ranges::count(text, '\n')) + (text.ends_with('\n') ? 0 : 1);
  reader_.skipTo(reader_.offset() + size);
}

std::optional<Chunk> InputFile::next(Buffer& buffer) {
  // A long line's permit goes with its chunk. If there is no chunk, the permit is released at once.
  const absl::Cleanup returnPermit = [this] { reader_.takePermit(); };
  std::optional<Chunk> chunk;
  if (!earlyChunks_.empty()) {
    chunk = std::move(earlyChunks_.front());
    earlyChunks_.pop_front();
    chunk->endsBlock = earlyChunks_.empty();
  } else if (index_ != nullptr && index_->hasSkippedRest()) {
    return std::nullopt;
  } else if (chunk = skipBlocks(); !chunk) {
    chunk = read(buffer);
  }
  const std::uint64_t end = chunk && chunk->unread ? chunk->unread->end : reader_.offset();
  const std::uint64_t bytes = reader_.skippedBytes() + end;
  if (!chunk && bytes > countedBytes_) chunk.emplace();
  if (!chunk) return chunk;
  chunk->end = end;
  chunk->bytes = bytes - std::exchange(countedBytes_, bytes);
  chunk->permit = reader_.takePermit();
  return chunk;
}

// An archive must be decoded up to the next block that is needed, but no further than the last.
std::optional<Chunk> InputFile::skipBlocks() {
  std::optional<BlockSummary> blocks = index_ != nullptr ? index_->skipFrom(reader_.offset()) : std::nullopt;
  if (!blocks) return std::nullopt;
  if (!index_->hasSkippedRest()) reader_.skipTo(blocks->end);
  if (framer_) framer_ = framerOf(*fileFormat_, /*seesWholeFile=*/true);
  return Chunk{.fileFormat = fileFormat_, .unread = std::move(blocks)};
}

// Each worker waits for the workers that scan earlier ranges. So the plain bytes are recorded in order, and a worker's
// next chunk is likely to be the lines that it has just brought into its cache.
void InputFile::lookAhead(std::unique_lock<std::mutex>& readLock) {
  if (!framer_ || !framer_->passesOverLines()) return;
  const std::uint64_t offset = std::max(rangesEnd_, reader_.offset());
  const std::string_view lines = reader_.linesAhead(offset - reader_.offset(), rangesGiven_ - rangesDone_ + 1);
  rangesEnd_ = offset + lines.size();
  if (lines.empty()) return;
  const std::uint64_t turn = rangesGiven_++;
  readLock.unlock();
  const std::size_t plainSize = framer_->plainSize(lines);
  rangeTurns_.await(turn);
  readLock.lock();
  if (offset != plainEnd_) plainStart_ = offset;
  plainEnd_ = offset + plainSize;
  ++rangesDone_;
  rangeTurns_.advance();
}

std::optional<Chunk> InputFile::read(Buffer& buffer) {
  reader_.borrow(buffer);
  for (std::size_t least = 1; !awaitsRecord_;) {
    const std::uint64_t before = reader_.offset();
    const LineReader::Lines lines = reader_.peek(least);
    if (framer_) framer_->skip(reader_.offset() - before);
    Chunk chunk{fileFormat_};
    if (lines.kind == Kind::kNone) return remainder();
    if (lines.kind == Kind::kNotYet) return Chunk{.isPause = true};
    if (lines.kind == Kind::kTooLong) {
      chunk.text = reader_.takeLongLine(buffer);
      chunk.verdictForAll = Verdict::kLineTooLong;
      return chunk.text.empty() ? std::nullopt : std::optional(std::move(chunk));
    }
    Framer::Frame frame{.size = lines.text.size()};
    if (lines.kind == Kind::kCutOff) {
      chunk.verdictForAll = Verdict::kMalformed;
    } else {
      frame = takeFrame(lines, chunk.endsBlock);
    }
    if (frame.isRemainder) return remainderChunk(std::move(*frame.rewritten));
    if (frame.size > 0) {
      chunk.text = chunk.taken = reader_.take(frame.size, buffer);
      if (onLines_) onLines_(reader_.offset() - chunk.taken.size(), chunk.taken);
      chunk.joins = std::move(frame.joins);
      chunk.context = std::move(frame.context);
      chunk.recordAbove = std::move(frame.recordAbove);
      if (frame.isSkipped) chunk.verdictForAll = Verdict::kSkipped;
      if (frame.fileFormat) chunk.fileFormat = frame.fileFormat;
      if (frame.rewritten) own(chunk, std::move(*frame.rewritten));
      return chunk;
    }
    if (lines.cannotGrow && !mayContinue_) return Chunk{.isPause = true};
    awaitsRecord_ = lines.cannotGrow;
    least = 2 * lines.text.size();
  }
  return std::nullopt;
}

// A frame stops at the end of a known block, so that the next block can be skipped. If the lines do not allow that, the
// file has been edited in a way that the index could not see, and the rest is read without the index.
Framer::Frame InputFile::takeFrame(LineReader::Lines lines, bool& endsBlock) {
  using enum Framer::Ending;
  const std::uint64_t offset = reader_.offset();
  const auto frameOf = [&](std::string_view text, Framer::Ending ending) {
    const std::uint64_t plain = plainStart_ <= offset && offset < plainEnd_ ? plainEnd_ - offset : 0;
    return framer_ ? framer_->frame(text, std::min<std::uint64_t>(plain, text.size()), ending)
                   : Framer::Frame{.size = text.size()};
  };
  const std::optional<std::uint64_t> boundary = index_ != nullptr ? index_->boundaryAfter(offset) : std::nullopt;
  if (boundary && *boundary - offset <= lines.text.size()) {
    const std::string_view block = lines.text.substr(0, *boundary - offset);
    Framer::Frame frame = block.ends_with('\n') ? frameOf(block, kAtCut) : Framer::Frame();
    if (frame.size > 0 || frame.isRemainder) return frame;
    std::exchange(index_, nullptr)->distrust();
  }
  Framer::Frame frame =
      frameOf(lines.text, !lines.cannotGrow ? kMoreFollows : (lines.mayGrowLater ? kMoreMayCome : kFinal));
  endsBlock =
      index_ != nullptr && !lines.cannotGrow && (!framer_ || (!framer_->holdsPieces() && framer_->state().empty()));
  return frame;
}

std::optional<Chunk> InputFile::remainder() {
  std::optional<std::string> line =
      framer_ && !mayContinue_ && !reader_.endedEarly() ? framer_->remainder() : std::nullopt;
  if (!line) return std::nullopt;
  gaveRemainder_ = true;
  return remainderChunk(std::move(*line));
}

Chunk InputFile::remainderChunk(std::string line) const {
  Chunk chunk{.fileFormat = fileFormat_, .isRemainder = true};
  own(chunk, std::move(line));
  return chunk;
}

ReadPosition InputFile::position(std::uint64_t lines, bool hasRecord) const {
  const bool standsStill = reader_.offset() == from_.bookmark.offset;
  const bool holdsPieces = framer_ && framer_->holdsPieces();
  return {.bookmark = reader_.bookmark(),
          .lines = lines,
          .framerState = framer_ ? framer_->state() : "",
          .hasUnread = awaitsRecord_ || holdsPieces || reader_.leftUnfinishedLine() || reader_.endedEarly(),
          .endsInRecord = reader_.isInLine() || gaveRemainder_ || (standsStill && from_.endsInRecord),
          .sampleEnd = hasRecord || from_.sampleEnd > 0 ? sampleEnd_ : 0};
}

}  // namespace logmill

#include "engine/input_file.h"

#include <ctime>

#include "base/error.h"
#include "base/text.h"
#include "format/detect.h"

namespace logmill {
namespace {

using Kind = LineReader::Lines::Kind;

void own(Chunk& chunk, std::string text) {
  const std::size_t size = text.size();
  chunk.owned = std::make_unique<std::string>(std::move(text.append(kPadding, '\0')));
  chunk.text = {chunk.owned->data(), size};
}

std::int64_t modifiedSecondsOf(const struct stat& status) {
  return S_ISREG(status.st_mode) ? status.st_mtime : std::time(nullptr);
}

}  // namespace

InputFile::InputFile(const Ledger::Task& task, const InputOptions& options)
    : name_(options.name.empty() ? task.input.path : options.name),
      reader_(task.input.path, options.reader),
      modifiedSeconds_(modifiedSecondsOf(reader_.status())),
      mayContinue_(options.reader.resumable && !reader_.isCompressed()) {
  if (options.reader.resumable && !sameFile(reader_.status(), task.input.status)) {
    failFile(name_, "it was rotated while this run was starting; run again");
  }
  if (options.samplePath.empty()) {
    detectFormat(options);
  } else {
    borrowFormat(options);
  }
  if (task.from.bookmark.offset > reader_.offset()) resume(task.from);
  if (preambleEnd_ > reader_.offset()) skipLines(preambleEnd_ - reader_.offset());
}

void InputFile::detectFormat(const InputOptions& options) {
  for (LineReader::Lines lines = reader_.sample(); lines.kind != Kind::kNone && lines.kind != Kind::kCutOff;
       lines = reader_.sample()) {
    if (lines.kind == Kind::kTooLong) {
      Buffer buffer;
      if (std::optional<Chunk> chunk = read(buffer)) {
        own(*chunk, std::string(chunk->text));
        passed_.push_back(std::move(*chunk));
      }
    } else if (const Sample sample(lines.text); sample.lines.empty()) {
      skipLines(lines.text.size());
    } else {
      reading_ = detect(sample, options.format);
      preambleEnd_ = reader_.offset() + reading_.preambleBytes;
      return;
    }
  }
}

void InputFile::borrowFormat(const InputOptions& options) {
  InputOptions ofSample = options;
  ofSample.samplePath.clear();
  ofSample.reader.isLaterPiece = false;
  InputFile sample({{options.samplePath}, {}}, ofSample);
  reading_ = std::move(sample.reading_);
  modifiedSeconds_ = sample.modifiedSeconds_;
}

void InputFile::resume(const Progress& from) {
  passed_.clear();
  reader_.skipTo(from.bookmark.offset);
  if (reader_.bookmark() != from.bookmark) failFile(name_, "it was rewritten while this run was starting; run again");
  if (reading_.framer) reading_.framer->restore(ByteReader(from.framerState));
  countedBytes_ = reader_.skippedBytes() + reader_.offset();
  isResumed_ = true;
}

void InputFile::skipLines(std::size_t size) {
  if (passed_.empty() || passed_.back().verdictForAll) passed_.emplace_back();
  const std::string_view text = reader_.peekBytes(size);
  passed_.back().layout = reading_.layout;
  passed_.back().skippedLines +=
      static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')) + (text.ends_with('\n') ? 0 : 1);
  reader_.skipTo(reader_.offset() + size);
}

std::optional<Chunk> InputFile::next(Buffer& buffer) {
  std::optional<Chunk> chunk;
  if (passed_.empty()) {
    chunk = read(buffer);
  } else {
    chunk = std::move(passed_.front());
    passed_.pop_front();
  }
  const std::uint64_t bytes = reader_.skippedBytes() + reader_.offset();
  if (!chunk && bytes > countedBytes_) chunk.emplace();
  if (chunk) chunk->bytes = bytes - std::exchange(countedBytes_, bytes);
  return chunk;
}

std::optional<Chunk> InputFile::read(Buffer& buffer) {
  reader_.borrow(buffer);
  for (std::size_t least = 1; !awaitsRecord_;) {
    const std::uint64_t before = reader_.offset();
    const LineReader::Lines lines = reader_.peek(least);
    if (reading_.framer) reading_.framer->skip(reader_.offset() - before);
    Chunk chunk{reading_.layout};
    if (lines.kind == Kind::kNone) return remainder();
    if (lines.kind == Kind::kTooLong) {
      chunk.text = reader_.takeLongLine(buffer);
      chunk.verdictForAll = Verdict::kLineTooLong;
      return chunk.text.empty() ? std::nullopt : std::optional(std::move(chunk));
    }
    Framer::Frame frame{.size = lines.text.size()};
    if (lines.kind == Kind::kCutOff) {
      chunk.verdictForAll = Verdict::kMalformed;
    } else if (reading_.framer) {
      const auto atEnd = lines.mayGrowLater ? Framer::Ending::kMoreMayCome : Framer::Ending::kFinal;
      frame = reading_.framer->frame(lines.text, lines.cannotGrow ? atEnd : Framer::Ending::kMoreFollows);
    }
    if (frame.size > 0) {
      chunk.text = chunk.taken = reader_.take(frame.size, buffer);
      chunk.joins = std::move(frame.joins);
      if (frame.layout) chunk.layout = frame.layout;
      if (frame.rewritten) own(chunk, std::move(*frame.rewritten));
      return chunk;
    }
    awaitsRecord_ = lines.cannotGrow;
    least = 2 * lines.text.size();
  }
  return std::nullopt;
}

std::optional<Chunk> InputFile::remainder() {
  std::optional<std::string> line =
      reading_.framer && !mayContinue_ && !reader_.endedEarly() ? reading_.framer->remainder() : std::nullopt;
  if (!line) return std::nullopt;
  Chunk chunk{.layout = reading_.layout, .isRemainder = true};
  own(chunk, std::move(*line));
  return chunk;
}

Progress InputFile::progress() const {
  return {reader_.bookmark(), 0, reading_.framer ? reading_.framer->state() : "",
          awaitsRecord_ || reader_.leftUnfinishedLine() || reader_.endedEarly()};
}

}  // namespace logmill

#include "store/checkpoint/log_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/hash.h"
#include "format/detect.h"
#include "format/file_format.h"
#include "store/checkpoint/fingerprint.h"

namespace logmill {
namespace {

// Hashes the size and both ends of the file as stored. An archive's end holds the checksum of its content.
std::uint64_t archiveHashOf(const LineReader& reader) {
  const auto size = static_cast<std::uint64_t>(reader.status().st_size);
  std::string ends(std::min<std::uint64_t>(size, Bookmark::kHashedBytes), '\0');
  reader.file().readAt(ends.data(), ends.size(), 0);
  const std::uint64_t hash = checksum(ends, size);
  reader.file().readAt(ends.data(), ends.size(), size - ends.size());
  return checksum(ends, hash) | 1;
}

FileTime birthOf(const File& file) {
  struct statx status {};
  const bool isKnown =
      statx(file.descriptor(), "", AT_EMPTY_PATH, STATX_BTIME, &status) == 0 && (status.stx_mask & STATX_BTIME) != 0;
  return isKnown ? status.stx_btime.tv_sec * kFileSecond + status.stx_btime.tv_nsec : 0;
}

}  // namespace

std::uint64_t signatureOf(const struct stat& status) {
  const std::array<std::int64_t, 4> parts = {static_cast<std::int64_t>(status.st_ino), status.st_size,
                                             fileTimeOf(status.st_mtim), fileTimeOf(status.st_ctim)};
  return checksum({reinterpret_cast<const char*>(parts.data()), sizeof parts}) | 1;
}

LogFile::LogFile(const InputPath& input, const Options& options)
    : input_(&input), options_(&options), name_(input.name()) {
  const std::unique_ptr<LineReader> reader = open();
  identity_ = {input.status.st_ino, birthOf(reader->file())};
  isCompressed_ = reader->isCompressed();
  if (!reader->encodings().empty()) archiveHash_ = archiveHashOf(*reader);
}

std::unique_ptr<LineReader> LogFile::open() const {
  const auto isAsListed = [this](const struct stat& now) {
    return sameFile(now, input_->status) && now.st_size >= input_->status.st_size;
  };
  try {
    auto reader = std::make_unique<LineReader>(input_->path, options_->reader);
    if (isAsListed(reader->status())) return reader;
  } catch (const MissingFile&) {
    throw FileChanged(input_->name());
  } catch (const Error&) {
    if (struct stat now{}; stat(input_->path.c_str(), &now) == 0 && isAsListed(now)) throw;
  }
  throw FileChanged(input_->name());
}

bool LogFile::matches(const Bookmark& bookmark) const {
  if (end_ && end_->offset <= bookmark.offset && isCompressed_) return *end_ == bookmark;
  const std::unique_ptr<LineReader> reader = open();
  reader->skipTo(bookmark.offset);
  if (!isCompressed_ && reader->file().status().st_size < input_->status.st_size) throw FileChanged(input_->name());
  return reader->bookmark() == bookmark;
}

std::string LogFile::textAt(std::uint64_t offset, std::size_t size) const {
  const std::unique_ptr<LineReader> reader = open();
  reader->skipTo(offset);
  return std::string(reader->peekBytes(size));
}

bool LogFile::matchesAt(std::uint64_t offset, const Bookmark& bookmark) const {
  const std::size_t size = std::min<std::uint64_t>(bookmark.offset, Bookmark::kHashedBytes);
  return checksum(textAt(offset, size)) == bookmark.headHash &&
         checksum(textAt(offset + bookmark.offset - size, size)) == bookmark.tailHash;
}

std::optional<std::uint64_t> LogFile::preambleBytes() const {
  const std::unique_ptr<LineReader> reader = open();
  const Sample sample(reader->sample(LineReader::kSampleLines).text);
  if (sample.lines.empty()) return std::nullopt;
  const Detection detection = detect(sample, options_->format);
  return detection.isPremature && !detection.fileFormat.header.empty() ? std::nullopt
                                                                       : std::optional(detection.preambleBytes);
}

Progress LogFile::positionAt(std::uint64_t offset) const {
  const std::unique_ptr<LineReader> reader = open();
  reader->skipTo(offset);
  const TextEnds text = reader->ends(preambleBytes().value_or(offset));
  return {{reader->bookmark()}, Fingerprint::of(text.head, text.tail, reader->offset(), text.preambleBytes)};
}

const Bookmark& LogFile::end() {
  if (!end_) {
    const std::unique_ptr<LineReader> reader = open();
    reader->skipToEnd();
    isCut_ = reader->endedEarly();
    end_ = reader->bookmark();
  }
  return *end_;
}

}  // namespace logmill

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

LogFile::LogFile(const InputPath& input, const Options& options) : input_(&input), options_(&options) {
  const std::unique_ptr<LineReader> reader = open();
  identity_ = {input.status.st_ino, birthOf(reader->file())};
  start_ = reader->start();
  isCompressed_ = reader->isCompressed();
  if (!reader->encodings().empty()) archiveHash_ = archiveHashOf(*reader);
  const std::string_view head = reader->peekBytes(Bookmark::kHashedBytes);
  hadLine_ = head.size() == Bookmark::kHashedBytes || contains(head, "\n") || (isCompressed_ && !reader->endedEarly());
}

std::unique_ptr<LineReader> LogFile::open() const {
  try {
    ReaderOptions options = options_->reader;
    options.listedSize = input_->status.st_size;
    auto reader = std::make_unique<LineReader>(input_->path, options);
    reader->checkIsAsListed(*input_, start_);
    return reader;
  } catch (const MissingFile&) {
    throw FileChanged(path());
  } catch (const Error&) {
    struct stat now {};
    if (stat(input_->path.c_str(), &now) == 0 && signatureOf(now) == signatureOf(input_->status)) throw;
    throw FileChanged(path());
  }
}

bool LogFile::holds(const Bookmark& bookmark, std::uint64_t offset) const {
  if (offset == 0 && isCompressed_ && end_ && end_->offset <= bookmark.offset) return *end_ == bookmark;
  const std::size_t size = std::min<std::uint64_t>(bookmark.offset, Bookmark::kHashedBytes);
  return checksum(textAt(offset, size)) == bookmark.headHash &&
         (size == bookmark.offset || checksum(textAt(offset + bookmark.offset - size, size)) == bookmark.tailHash);
}

std::string LogFile::textAt(std::uint64_t offset, std::size_t size) const {
  return read([&](LineReader& reader) {
    reader.skipTo(offset);
    return std::string(reader.peekBytes(size));
  });
}

const Fingerprint& LogFile::head() {
  if (head_) return *head_;
  head_ = read([this](LineReader& reader) {
    auto head = std::make_unique<Fingerprint>();
    const Sample sample(reader.sample(LineReader::kSampleLines).text);
    if (sample.lines.empty()) return head;
    const Detection detection = detect(sample, options_->format);
    if (detection.isPremature && !detection.fileFormat.header.empty()) return head;
    std::string_view text = reader.peekBytes(std::max(sample.text.size(), LineReader::kKeptAtEachEnd));
    text = text.substr(0, text.rfind('\n') + 1);
    head->finish({text, text, detection.preambleBytes}, text.size());
    return head;
  });
  return *head_;
}

Progress LogFile::readWhole() {
  const std::uint64_t preambleBytes = head().preambleBytes;
  return read([&](LineReader& reader) {
    Progress whole;
    reader.forEachRun([&](std::uint64_t offset, std::string_view lines) {
      whole.lines += static_cast<std::uint64_t>(std::ranges::count(lines, '\n'));
      whole.fingerprint.add(offset, lines);
    });
    whole.fingerprint.finish(reader.ends(preambleBytes), reader.offset());
    reader.skipToEnd();
    whole.bookmark = reader.bookmark();
    whole.endsInRecord = reader.isInLine();
    return whole;
  });
}

const Bookmark& LogFile::end() {
  if (end_) return *end_;
  return end_.emplace(read([this](LineReader& reader) {
    reader.skipToEnd();
    isCut_ = reader.endedEarly();
    return reader.bookmark();
  }));
}

}  // namespace logmill

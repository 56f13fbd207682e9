#include "input/content.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/signals.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/decompress.h"
#include "input/json_array.h"
#include "input/parallel_decode.h"
#include "input/transcode.h"

namespace logmill {
namespace {

using namespace std::string_view_literals;

// This many bytes at a file's start hold every magic number that is looked for.
constexpr std::size_t kMagicBytes = 264;
constexpr std::size_t kSniffedBytes = 4 * kKiB;
constexpr std::size_t kMostNestedArchives = 4;

// Has a bit for each control byte that does not occur in text. That is all of them except Hive's separators, white
// space, terminal controls and ASCII's own separators.
constexpr std::uint32_t kBinaryBytes = 0x07ff0071;
constexpr int kFewestKinds = 4;

bool isBinary(std::string_view text) {
  std::uint32_t kinds = 0;
  std::size_t inBinaryLines = 0;
  std::size_t total = 0;
  while (!text.empty()) {
    std::string_view line = takeUntil(text, '\n');
    line.remove_prefix(std::min(line.find_first_not_of('\0'), line.size()));  // A crash can leave NULs before a line.
    std::uint32_t inLine = 0;
    for (const char byte : line) inLine |= static_cast<std::uint8_t>(byte) < ' ' ? 1U << byte : 0;
    kinds |= inLine & kBinaryBytes;
    inBinaryLines += (inLine & kBinaryBytes) != 0 ? line.size() : 0;
    total += line.size();
  }
  return std::popcount(kinds) >= kFewestKinds && 2 * inBinaryLines > total;
}

// Throws an Error if `start` has the magic number of a known format that is not text. Reading such a file as text would
// silently give a wrong answer.
void refuseKnownKind(std::string_view start, const std::string& fileName) {
  static constexpr auto kKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
      {"\xd0\xcf\x11\xe0", "an Office document; save it as CSV"},
      {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
      {"\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4 -dc"},
      {"\x1f\x9d", "compressed with compress; pipe it through zcat"},
      {"PAR1\x15", "Parquet, not text; export it as CSV"},
      {"Obj\x01\x02", "Avro, not text; export it as JSON lines"},
      {"Obj\x01\x04", "Avro, not text; export it as JSON lines"},
      {"SEQ\x06", "a SequenceFile, not text; pipe it from hdfs dfs -text"},
      {"SQLite format 3\0"sv, "an SQLite database, not text; export it as CSV"},
      {"LPKSHHRH", "a systemd journal, not text; pipe it from journalctl"},
      {"%PDF-", "a PDF document, not text"},
      {"logmill partial\n", "a partial result; use logmill merge"},
      {"logmill state\n", "a state file, not a log"},
  });
  for (const auto& [magic, kind] : kKinds) {
    if (start.starts_with(magic)) failFile(fileName, concat("it is ", kind));
  }
  constexpr std::size_t kTarMagicOffset = 257;
  if (start.size() > kTarMagicOffset && start.substr(kTarMagicOffset - 1).starts_with("\0ustar"sv)) {
    failFile(fileName, "it is a tar archive; unpack it, or pipe it through tar -xO");
  }
  const auto isWide = [&](std::size_t at) { return start[at] != '\0' && start[at + 1] == '\0'; };
  if (start.size() >= 6 && isWide(0) && isWide(2) && isWide(4)) {
    failFile(fileName,
             "it is not text, or is UTF-16 with no byte-order mark; for UTF-16, give --encoding UTF-16LE or UTF-16BE");
  }
}

// Turns CR and CRLF into LF.
class CarriageReturnStream final : public Stream {
 public:
  explicit CarriageReturnStream(std::unique_ptr<Stream> inner) : inner_(std::move(inner)) {}

  std::size_t read(char* to, std::size_t size) override {
    std::size_t kept = 0;
    for (std::size_t got = 1; kept == 0 && got > 0;) {
      got = inner_->read(to, size);
      for (const char byte : std::string_view(to, got)) {
        if (byte != '\n' || !afterReturn_) to[kept++] = byte == '\r' ? '\n' : byte;
        afterReturn_ = byte == '\r';
      }
    }
    return kept;
  }

 private:
  std::unique_ptr<Stream> inner_;
  bool afterReturn_ = false;
};

// Returns whether the first line, and most lines near it, end with CR alone. In other files a CR is an ordinary byte.
bool endsLinesWithReturn(PeekStream& stream, const ReaderLimits& limits) {
  std::string_view start = stream.peek(1);
  // The first line decides for most files, so there is no need to wait for more from a pipe.
  while (!contains(start, "\n") && !contains(start, "\r") && start.size() <= kMaxLineBytes) {
    const std::size_t had = start.size();
    if (had >= kMiB) limits.beforeLongLine();
    start = stream.peek(2 * had);
    if (start.size() == had) return false;
  }
  const std::size_t firstEnd = std::min(start.find('\n'), start.find('\r'));
  if (firstEnd == kNotFound || start[firstEnd] == '\n' || start.substr(firstEnd, 2) == "\r\n") return false;
  start = stream.peek(firstEnd + kSniffedBytes).substr(firstEnd, kSniffedBytes);
  std::size_t loneReturns = 0;
  std::size_t newlines = 0;
  std::size_t run = 0;
  for (const char byte : start) {
    if (byte == '\n') ++newlines;
    if (byte != '\n' && byte != '\r') loneReturns += run;
    run = byte == '\r' ? run + 1 : 0;
  }
  return loneReturns > newlines;
}

// Seeks past a hole at the position of a sparse file, and returns its size. It may be as large as yesterday's log.
std::uint64_t seekPastHole(const File& file) {
  const off_t from = lseek(file.descriptor(), 0, SEEK_CUR);
  if (from < 0 || !S_ISREG(file.status().st_mode)) return 0;
  const off_t data = lseek(file.descriptor(), from, SEEK_DATA);
  return data > from ? static_cast<std::uint64_t>(data - from) : 0;
}

constexpr std::string_view kBigEndian32Bom = "\0\0\xfe\xff"sv;

// Returns the encoding that a byte-order mark names, or else `given`. UTF-8 is returned as an empty string.
std::string encodingOf(std::string_view start, const std::string& given, const std::string& fileName) {
  for (const auto& [bom, encoding] : {std::pair("\xef\xbb\xbf"sv, ""),
                                      {"\xff\xfe\0\0"sv, "UTF-32LE"},
                                      {kBigEndian32Bom, "UTF-32BE"},
                                      {"\xff\xfe", "UTF-16LE"},
                                      {"\xfe\xff", "UTF-16BE"}}) {
    if (start.starts_with(bom)) return encoding;
  }
  if (!start.empty() && (given == "UTF-16" || given == "UTF-32")) {
    failUsage(concat(printable(fileName), " has no byte-order mark; give --encoding ", given, "LE or ", given, "BE"));
  }
  return given == "UTF-8" ? "" : given;
}

// Waits for the first line or first bytes, which show how the text is stored. Returns false if the run is stopped.
bool awaitStart(PeekStream& stream) {
  for (std::string_view start;;) {
    try {
      start = stream.peek(kMagicBytes);
    } catch (const Paused&) {
      start = {};
    }
    if (start.size() >= kMagicBytes || stream.hasEnded() || !compressionOf(start).empty() ||
        (contains(start, "\n") && !mayProveCompressed(start)))
      return true;
    if (isStopRequested()) return false;
  }
}

// Like `awaitStart`, but first skips any leading NULs and adds their number to `nuls`.
bool awaitStartPastNuls(PeekStream& stream, std::uint64_t& nuls) {
  while (awaitStart(stream)) {
    const std::size_t run = stream.dropHeldNuls();
    if (run == 0) return true;
    nuls += run;
  }
  return false;
}

Content contentOf(std::unique_ptr<PeekStream> stream, const File& file, const Decoding& decoding,
                  const ReaderLimits& limits = {}) {
  Semaphore* const helpers = limits.helpers;
  const off_t start = helpers != nullptr ? lseek(file.descriptor(), 0, SEEK_CUR) : 0;
  const std::string& encoding = decoding.encoding;
  Content content;
  const auto addLayer = [&](std::string_view name, std::unique_ptr<Stream> decoded) {
    content.encodings.emplace_back(name);
    stream = std::make_unique<PeekStream>(std::move(decoded));
  };
  const auto finish = [&] {
    content.text = std::move(stream);
    return std::move(content);
  };
  for (;;) {
    if (!awaitStart(*stream)) return finish();
    const std::string_view kind = compressionOf(stream->peek(kMagicBytes));
    if (kind.empty()) break;
    if (content.encodings.size() == kMostNestedArchives)
      failFile(file.name(), "it has too many layers of compression; decompress it first");
    content.isCompressed = true;
    addLayer(kind, helpers != nullptr && content.encodings.empty()
                       ? decompressInParallel(kind, file, static_cast<std::uint64_t>(start), *helpers)
                       : decompress(kind, std::exchange(stream, nullptr), file.name()));
  }
  // Big-endian text starts with NULs that are part of its first character, so they must not be skipped.
  const bool isBigEndian = encoding.ends_with("BE") || stream->peek(kMagicBytes).starts_with(kBigEndian32Bom);
  if (!isBigEndian && !awaitStartPastNuls(*stream, content.skippedBytes)) return finish();
  content.encoding = encodingOf(stream->peek(kMagicBytes), encoding, file.name());
  if (!content.encoding.starts_with("UTF-")) refuseKnownKind(stream->peek(kMagicBytes), file.name());
  if (!content.encoding.empty()) {
    addLayer(content.encoding, transcode(content.encoding, std::exchange(stream, nullptr)));
    if (!awaitStart(*stream)) return finish();
  }
  if (constexpr std::string_view kUtf8Bom = "\xef\xbb\xbf"; stream->peek(kUtf8Bom.size()).starts_with(kUtf8Bom)) {
    stream->drop(kUtf8Bom.size());
    content.skippedBytes += kUtf8Bom.size();
  }
  if (decoding.splitsJsonArrays && holdsJsonArray(*stream)) {
    addLayer("JSON array", splitJsonArray(std::exchange(stream, nullptr), file.name(), decoding.mayGrow));
  } else if (endsLinesWithReturn(*stream, limits)) {
    addLayer("CR line ends", std::make_unique<CarriageReturnStream>(std::exchange(stream, nullptr)));
  }
  return finish();
}

}  // namespace

Content openContent(const File& file, const Decoding& decoding, const ReaderLimits& limits) {
  const std::uint64_t hole = seekPastHole(file);
  Content content = contentOf(std::make_unique<PeekStream>(file), file, decoding, limits);
  content.skippedBytes += hole;
  return content;
}

Content openLiveContent(const File& file, const Decoding& decoding, std::size_t firstLines) {
  return contentOf(std::make_unique<PeekStream>(std::make_unique<LiveStream>(file, firstLines)), file, decoding);
}

void refuseBinary(std::string_view start, const std::string& fileName) {
  if (isBinary(start)) failFile(fileName, "it is not text: most of its first lines hold binary data");
}

}  // namespace logmill

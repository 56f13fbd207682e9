#include "input/content.h"

#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "input/decompress.h"

namespace logmill {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSniffedBytes = 4 * kKiB;
constexpr std::size_t kMostNestedArchives = 4;

// A stream made by rewriting another, a piece at a time.
class RewrittenStream : public Stream {
 public:
  explicit RewrittenStream(std::unique_ptr<PeekStream> inner) : inner_(std::move(inner)) {}

  std::size_t read(char* to, std::size_t size) final {
    constexpr std::size_t kLookAhead = 4;
    while (taken_ == ready_.size()) {
      ready_.clear();
      taken_ = 0;
      const std::string_view in = inner_->peek(kLookAhead);
      if (in.empty()) {
        inner_->checkEnd();
        return 0;
      }
      inner_->drop(rewrite(in, in.size() < kLookAhead, ready_));
    }
    const std::size_t copied = ready_.copy(to, size, taken_);
    taken_ += copied;
    return copied;
  }

 private:
  // Returns how much of `in` it used, which must be something.
  virtual std::size_t rewrite(std::string_view in, bool atEnd, std::string& out) = 0;

  std::unique_ptr<PeekStream> inner_;
  std::string ready_;
  std::size_t taken_ = 0;
};

// Half a surrogate pair keeps its own three bytes, which are not UTF-8, so that different texts stay different.
class Utf16Stream final : public RewrittenStream {
 public:
  Utf16Stream(std::unique_ptr<PeekStream> inner, bool bigEndian, std::string fileName)
      : RewrittenStream(std::move(inner)), bigEndian_(bigEndian), fileName_(std::move(fileName)) {}

 private:
  std::size_t rewrite(std::string_view in, bool atEnd, std::string& out) override {
    if (in.size() == 1) failFile(fileName_, "the UTF-16 text is cut off inside a character");
    const auto unitAt = [&](std::size_t at) {
      return static_cast<std::uint8_t>(in[bigEndian_ ? at : at + 1]) << 8 |
             static_cast<std::uint8_t>(in[bigEndian_ ? at + 1 : at]);
    };
    std::size_t at = 0;
    for (; at + (atEnd ? 2 : 4) <= in.size(); at += 2) {
      std::int32_t code = unitAt(at);
      if ((code & 0xfc00) == 0xd800 && !atEnd && (unitAt(at + 2) & 0xfc00) == 0xdc00) {
        at += 2;
        code = joinSurrogates(code, unitAt(at));
      }
      appendUtf8(out, code);
    }
    return at;
  }

  bool bigEndian_;
  std::string fileName_;
};

class CarriageReturnStream final : public RewrittenStream {
 public:
  using RewrittenStream::RewrittenStream;

 private:
  std::size_t rewrite(std::string_view in, bool /*atEnd*/, std::string& out) override {
    for (const char byte : in) {
      if (byte != '\n' || !afterReturn_) out += byte == '\r' ? '\n' : byte;
      afterReturn_ = byte == '\r';
    }
    return in.size();
  }

  bool afterReturn_ = false;
};

// Whether the first line, and most of those near it, end with CR alone. Elsewhere a CR is a byte like any other.
bool endsLinesWithReturn(PeekStream& stream) {
  std::string_view start = stream.peek(1);
  // Most files are settled by their first line, without waiting for more of a pipe.
  while (!contains(start, "\n") && !contains(start, "\r") && start.size() <= kMaxLineBytes) {
    const std::size_t had = start.size();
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

// Jumps over a hole in a sparse file, which may be as large as yesterday's log. Returns its size.
std::uint64_t seekPastHole(const File& file) {
  const off_t from = lseek(file.descriptor(), 0, SEEK_CUR);
  if (from < 0 || !S_ISREG(file.status().st_mode)) return 0;
  const off_t data = lseek(file.descriptor(), from, SEEK_DATA);
  return data > from ? static_cast<std::uint64_t>(data - from) : 0;
}

// Read as text, these would give a wrong answer with no sign of it.
void refuseUnreadable(std::string_view start, const std::string& fileName) {
  constexpr std::size_t kTarMarkOffset = 257;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kKinds = {{
      {"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
      {"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
      {"\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4 -dc"},
      {"\x1f\x9d", "compressed with compress; pipe it through zcat"},
      {"\xff\xfe\0\0"sv, "UTF-32; pipe it through iconv -f UTF-32"},
      {"logmill partial\n", "a partial result; use logmill merge"},
      {"logmill state\n", "a state file, not a log"},
  }};
  for (const auto& [mark, kind] : kKinds) {
    if (start.starts_with(mark)) failFile(fileName, concat("it is ", kind));
  }
  if (start.size() > kTarMarkOffset && start.substr(kTarMarkOffset - 1).starts_with("\0ustar"sv)) {
    failFile(fileName, "it is a tar archive; unpack it, or pipe it through tar -xO");
  }
  const auto isWide = [&](std::size_t at) { return start[at] != '\0' && start[at + 1] == '\0'; };
  if (start.size() >= 6 && isWide(0) && isWide(2) && isWide(4)) {
    failFile(fileName, "it looks like UTF-16 with no byte-order mark; pipe it through iconv");
  }
}

}  // namespace

Content openContent(const File& file) {
  constexpr std::size_t kMarkBytes = 264;
  Content content;
  content.skippedBytes = seekPastHole(file);
  auto stream = std::make_unique<PeekStream>(std::make_unique<FileStream>(file));
  const auto undo = [&](std::string_view encoding, std::unique_ptr<Stream> decoded) {
    content.encodings.emplace_back(encoding);
    stream = std::make_unique<PeekStream>(std::move(decoded));
  };
  for (std::string_view kind; !(kind = compressionOf(stream->peek(kMarkBytes))).empty();) {
    if (content.encodings.size() == kMostNestedArchives) failFile(file.name(), "it is compressed too many times over");
    content.isCompressed = true;
    undo(kind, decompress(kind, std::exchange(stream, nullptr), file.name()));
  }
  content.skippedBytes += stream->dropNuls();
  const std::string_view start = stream->peek(kMarkBytes);
  refuseUnreadable(start, file.name());
  if (const bool bigEndian = start.starts_with("\xfe\xff"); bigEndian || start.starts_with("\xff\xfe")) {
    undo("UTF-16", std::make_unique<Utf16Stream>(std::exchange(stream, nullptr), bigEndian, file.name()));
  }
  if (constexpr std::string_view kMark = "\xef\xbb\xbf"; stream->peek(kMark.size()).starts_with(kMark)) {
    stream->drop(kMark.size());
    content.skippedBytes += kMark.size();
  }
  if (endsLinesWithReturn(*stream)) {
    undo("CR line ends", std::make_unique<CarriageReturnStream>(std::exchange(stream, nullptr)));
  }
  content.text = std::move(stream);
  return content;
}

}  // namespace logmill

// The envelopes of Docker's json-file logs, and of the CRI logs on Kubernetes nodes.
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/framer.h"
#include "format/parser.h"
#include "format/structured/json.h"
#include "format/structured/named_fields.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

using enum Wrapped::Part;

bool isStream(std::string_view name) { return name == "stdout" || name == "stderr"; }

// Decodes one escape of an ASCII byte. It refuses a newline, which either ends the message or needs the JSON reader.
bool takeSimpleEscape(std::string_view& text, char*& to) {
  const std::size_t index = text.size() > 6 && text[0] == '\\' ? std::string_view("\"\\/tru").find(text[1]) : kNotFound;
  if (index == kNotFound) return false;
  std::uint16_t code = static_cast<std::uint8_t>("\"\\/\t\ru"[index]);
  if (text[1] == 'u' && (std::from_chars(&text[2], &text[6], code, 16).ptr != &text[6] || code >= 0x80 || code == '\n'))
    return false;
  *to++ = static_cast<char>(code);
  text.remove_prefix(text[1] == 'u' ? 6 : 2);
  return true;
}

// Takes `before`, a quoted name and its colon. Tools that rewrite a log may put a space after a comma or a colon.
[[gnu::always_inline]] inline bool takeName(std::string_view& text, std::string_view before, std::string_view name) {
  std::string_view rest = text;
  if (!consume(rest, before)) return false;
  consume(rest, " ");
  if (!consume(rest, name)) return false;
  consume(rest, " ");
  text = rest;
  return true;
}

// Takes a valid JSON object. A container's labels are the same on each line, so they are checked only if they change.
std::string_view takeLabels(std::string_view& text) {
  thread_local std::string known;
  if (known.empty() || !text.starts_with(known)) {
    if (!text.starts_with('{')) return kEmpty;
    const std::string_view object = text.substr(0, jsonContainerSize(text));
    if (mismatchIn<JsonSyntax>(object)) return kEmpty;
    known = object;
  }
  return std::exchange(text, text.substr(known.size())).substr(0, known.size());
}

// The fast path, for a whole message in a line that has Docker's members in Docker's order.
bool unwrapUsualDocker(Wrapped& wrapped, Arena& scratch) {
  std::string_view rest = wrapped.content();
  if (!takeName(rest, "{", R"("log":)") || !consume(rest, "\"")) return false;
  char* const start = scratch.allocate(rest.size());
  char* end = start;
  for (;;) {
    rest.remove_prefix(kernels().copyJsonText(rest, end));
    if (takeName(rest, R"(\n",)", R"("stream":)")) break;
    if (!takeSimpleEscape(rest, end)) return false;
  }
  if (!consume(rest, "\"")) return false;
  const std::string_view stream = rest.substr(0, 6);
  rest.remove_prefix(stream.size());
  if (!isStream(stream) || !consume(rest, "\"")) return false;
  const bool hasLabels = takeName(rest, ",", R"("attrs":)");
  const std::string_view labels = hasLabels ? takeLabels(rest) : kEmpty;
  if ((hasLabels && labels.empty()) || !takeName(rest, ",", R"("time":)") || !consume(rest, "\"") ||
      !rest.ends_with("\"}"))
    return false;
  rest.remove_suffix(2);
  // A time has only bytes from + to Z. The padding allows a loop of fixed length, which checks all bytes at once.
  constexpr std::uint8_t kLongestTime = 48;
  const auto size = static_cast<std::uint8_t>(rest.size());
  std::uint8_t isOdd = 0;
  for (std::uint8_t i = 0; i < kLongestTime; ++i)
    isOdd |= (i < size ? 1 : 0) & (static_cast<std::uint8_t>(rest.data()[i] - '+') > 'Z' - '+' ? 1 : 0);
  if (isOdd != 0 || rest.size() > kLongestTime) return false;
  wrapped.parts[kTime] = rest;
  wrapped.parts[kStream] = stream;
  wrapped.parts[kLabels] = labels;
  wrapped.parts[kContent] = bareLine(between(start, end));
  return true;
}

class DockerReader {
 public:
  bool unwrap(Wrapped& wrapped, Arena& scratch) {
    isNamed_.fill(false);
    collector_.startRecord(0);
    if (syntax_.read(wrapped.content(), collector_, scratch)) return false;
    std::string_view log = texts_[kLog][0];
    const std::string_view time = texts_[kTimeText][0];
    if (!isStream(texts_[kStreamName][0]) || !isNamed_[kLog] || findAmong(time, " \n") != kNotFound) return false;
    wrapped.isPiece = !log.ends_with('\n');
    for (content_.clear(); !log.empty();) content_.append(takeUntil(log, '\n')).append(log.empty() ? "" : "\\n");
    wrapped.parts[kTime] = time;
    wrapped.parts[kStream] = texts_[kStreamName][0];
    wrapped.parts[kLabels] = texts_[kAttrs][0];
    wrapped.parts[kContent] = scratch.copy(wrapped.isPiece ? std::string_view(content_) : bareLine(content_));
    return true;
  }

 private:
  enum Member : std::uint8_t { kLog, kStreamName, kAttrs, kTimeText, kMemberCount };

  Capture captureOf(Member member, const std::string& name) {
    return {namedField(name).slot, &texts_[member], &isNamed_[member]};
  }

  std::array<Texts, kMemberCount> texts_;
  std::array<bool, kMemberCount> isNamed_{};
  JsonSyntax syntax_;
  std::string content_;
  FieldCollector collector_{{captureOf(kLog, "log"), captureOf(kStreamName, "stream"), captureOf(kAttrs, "attrs"),
                             captureOf(kTimeText, "time")}};
};

bool unwrapDocker(Wrapped& wrapped, Arena& scratch) {
  if (unwrapUsualDocker(wrapped, scratch)) return true;
  if (!wrapped.content().starts_with('{') || !contains(wrapped.content(), "\"stream\"")) return false;
  thread_local const auto reader = std::make_unique<DockerReader>();
  return reader->unwrap(wrapped, scratch);
}

// A line holds a whole message if its last escape is the newline that ends the message.
bool isWholeDockerLine(std::string_view line) {
  const auto* const escape = static_cast<const char*>(memrchr(line.data(), '\\', line.size()));
  if (escape == nullptr || !line.starts_with(R"({"log":)") || escape[-1] == '\\') return false;
  std::string_view rest = between(escape, endOf(line));
  return takeName(rest, R"(\n",)", R"("stream":)");
}

std::string jsonStringOf(std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text = "\"";
  for (const char c : bytes) {
    if (c == '"' || c == '\\') text += '\\';
    if (isAscii(c) && c < ' ') {
      text += concat("\\u00", kHex[c / 16], kHex[c % 16]);
    } else {
      text += c;
    }
  }
  return text + '"';
}

std::string wrapDocker(const Wrapped& wrapped) {
  const std::string_view labels = wrapped.parts[kLabels];
  return concat(R"({"log":)", jsonStringOf(concat(wrapped.content(), "\n")), R"(,"stream":")", wrapped.parts[kStream],
                "\"", labels.starts_with('{') ? concat(R"(,"attrs":)", labels) : "", R"(,"time":)",
                jsonStringOf(wrapped.parts[kTime]), "}");
}

// A line is "TIME STREAM TAGS CONTENT", where the first tag is P for a piece or F for a full line.
bool unwrapCri(Wrapped& wrapped, Arena& /*scratch*/) {
  std::string_view rest = wrapped.content();
  const std::string_view time = takeUntil(rest, ' ');
  const std::string_view stream = takeUntil(rest, ' ');
  std::string_view tags = takeUntil(rest, ' ');
  const std::string_view tag = takeUntil(tags, ':');
  if (time.empty() || !isDigit(time.front()) || !isStream(stream) || (tag != "P" && tag != "F")) return false;
  wrapped.parts[kTime] = time;
  wrapped.parts[kStream] = stream;
  wrapped.parts[kContent] = rest;
  wrapped.isPiece = tag == "P";
  return true;
}

bool isWholeCriLine(std::string_view line) {
  takeUntil(line, ' ');
  return line.size() > 7 && line[7] == 'F';
}

std::string wrapCri(const Wrapped& wrapped) {
  return concat(wrapped.parts[kTime], " ", wrapped.parts[kStream], wrapped.isPiece ? " P " : " F ", wrapped.content());
}

constexpr std::array<Envelope::NamedPart, 3> kFields = {{{"time", kTime}, {"stream", kStream}, {"log", kContent}}};
constexpr Envelope::Container kDocker{R"({"log":...,"stream":...,"time":...})", /*lastPieceIsWhole=*/true,
                                      isWholeDockerLine, wrapDocker, R"({"log":"{\")"};
constexpr Envelope::Container kCri{"TIME STREAM F CONTENT", /*lastPieceIsWhole=*/false, isWholeCriLine, wrapCri};

}  // namespace

const Envelope kDockerEnvelope{
    .name = "docker", .unwrap = unwrapDocker, .fields = kFields, .replacesLine = true, .container = &kDocker};
const Envelope kCriEnvelope{
    .name = "cri", .unwrap = unwrapCri, .fields = kFields, .replacesLine = true, .container = &kCri};

}  // namespace logmill

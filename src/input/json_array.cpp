#include "input/json_array.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

// This many bytes of an object are enough to tell whether it is a wrapper.
constexpr std::size_t kWrapperBytes = 64 * kKiB;

// APIs add these members to page through a long result, so any wrapper may have them.
constexpr std::string_view kPagingNames = "nextToken NextToken nextLink nextPageToken @odata.nextLink @odata.context";

std::string_view skipBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

struct Member {
  std::string_view name;
  std::string_view value;  // The text from the start of the value to the end of the input.
};

// Returns the first `most` members of the object that `text` starts with. The text may end inside the object.
std::vector<Member> membersOf(std::string_view text, std::size_t most = SIZE_MAX) {
  std::vector<Member> members;
  text = skipBlanks(text);
  if (!consume(text, "{")) return members;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size() && members.size() < most; ++at) {
    const char c = text[at];
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && depth-- == 0) break;
    if (c != '"') continue;
    const std::size_t start = ++at;
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    std::string_view after = at < text.size() ? skipBlanks(text.substr(at + 1)) : "";
    if (depth == 0 && consume(after, ":")) members.push_back({text.substr(start, at - start), skipBlanks(after)});
  }
  return members;
}

// If `value` is an array of objects or an empty array, returns its text from the first item on.
std::optional<std::string_view> itemsOf(std::string_view value) {
  if (!consume(value, "[")) return std::nullopt;
  value = skipBlanks(value);
  return value.empty() || value[0] == '{' || value[0] == ']' ? std::optional(value) : std::nullopt;
}

bool fits(const JsonWrapper& wrapper, std::span<const Member> members) {
  const std::string_view array = wrapper.path.substr(0, wrapper.path.find(' '));
  const auto isArray = [array](const Member& member) { return member.name == array && itemsOf(member.value); };
  const auto isAllowed = [&](const Member& member) {
    return isArray(member) || isListed(member.name, wrapper.others) || isListed(member.name, kPagingNames);
  };
  const auto isDistinctive = [&](const Member& member) {
    return array.empty() ? member.name.starts_with("digest") : isArray(member);
  };
  return std::ranges::all_of(members, isAllowed) && std::ranges::any_of(members, isDistinctive);
}

bool holdsLogRecords(std::string_view value) {
  const auto isOfLog = [](const Member& member) {
    const std::string name = lowerCase(member.name);
    return name.ends_with("time") || name.ends_with("timestamp") || isListed(name, "ts level severity message msg");
  };
  return std::ranges::any_of(membersOf(itemsOf(value).value_or("")), isOfLog);
}

// A quick test of the object's first member, which returns false for most objects that are records.
bool mayBeWrapper(std::string_view start) {
  const std::vector<Member> first = membersOf(start, 1);
  if (first.empty()) return false;
  return itemsOf(first[0].value) || isListed(first[0].name, kPagingNames) ||
         std::ranges::any_of(jsonWrappers(),
                             [&](const JsonWrapper& each) { return isListed(first[0].name, each.others); });
}

// If `start` begins with a wrapper, returns its path. The text may end inside the object. Besides the known wrappers,
// any object counts whose only member is an array of objects that have a time, a level or a message.
std::optional<std::vector<std::string>> pathOfWrapper(std::string_view start) {
  if (!mayBeWrapper(start)) return std::nullopt;
  std::vector<Member> members = membersOf(start.substr(0, kWrapperBytes));
  for (const JsonWrapper& wrapper : jsonWrappers()) {
    if (!fits(wrapper, members)) continue;
    const std::vector<std::string_view> path =
        wrapper.path.empty() ? std::vector<std::string_view>() : split(wrapper.path, ' ');
    return std::vector<std::string>(path.begin(), path.end());
  }
  std::erase_if(members, [](const Member& member) { return isListed(member.name, kPagingNames); });
  if (members.size() != 1 || !holdsLogRecords(members[0].value)) return std::nullopt;
  return std::vector{std::string(members[0].name)};
}

// Consumes all the tokens, each after optional white space. If one does not match, consumes nothing and returns false.
bool consumeTokens(std::string_view& text, std::initializer_list<std::string_view> tokens) {
  std::string_view rest = text;
  for (const std::string_view token : tokens) {
    rest = skipBlanks(rest);
    if (!consume(rest, token)) return false;
  }
  text = rest;
  return true;
}

// The splitter tracks only quotes and brackets, and leaves validation to the JSON parser. A damaged object must not
// swallow later ones, so an object also ends at a newline in a string, or where a `{` appears in place of a name.
class JsonArrayStream final : public Stream {
 public:
  JsonArrayStream(std::unique_ptr<Stream> text, std::string fileName, bool mayGrow)
      : text_(std::move(text)), fileName_(std::move(fileName)), mayGrow_(mayGrow) {}

  std::size_t read(char* to, std::size_t size) override {
    while (given_ == lines_.size()) {
      lines_.clear();
      given_ = 0;
      if (!convertMore()) return 0;
    }
    size = lines_.copy(to, size, given_);
    given_ += size;
    return size;
  }

 private:
  bool convertMore() {
    const std::string_view text = text_.peek(std::exchange(wanted_, 2 * kLookahead));
    if (text.empty()) checkEnd();
    std::string_view rest = text;
    // The meaning of a brace or a name depends on the bytes after it, so enough of those must have been read.
    while (!rest.empty()) {
      const bool seesAll = rest.size() == text.size();
      if (!open_.empty()) {
        takeInside(rest);
      } else if (!seesAll && rest.size() < kLookahead) {
        break;
      } else if (!isInWrapper_ && rest[0] == '{' && rest.size() < kWrapperBytes && !hasWaited_ && !text_.hasEnded() &&
                 mayBeWrapper(rest)) {
        wanted_ = kWrapperBytes + kRefillBytes;
        hasWaited_ = true;
        break;
      } else {
        hasWaited_ = false;
        outer_.ends_with('{') ? takeMember(rest) : takeItem(rest);
      }
    }
    text_.drop(text.size() - rest.size());
    return !text.empty();
  }

  void checkEnd() const {
    text_.checkEnd();
    if (!outer_.empty() && !mayGrow_) failFile(fileName_, "its JSON array is cut off");
  }

  // Consumes the next token inside an array, or at the top level.
  void takeItem(std::string_view& rest) {
    const char c = rest.front();
    if (c == '{' && (isInWrapper_ ? step_ < path_.size() : startWrapper(rest))) {
      outer_ += c;
    } else if (c == '[') {
      if (outer_.size() <= kMaxNesting) outer_ += c;
    } else if (c == ']') {
      if (!outer_.empty()) outer_.pop_back();
      if (isInWrapper_ && outer_.ends_with('{')) --step_;
    } else if (!isSpace(c) && c != ',' && c != '}') {
      return startValue(rest, /*isKept=*/true);
    }
    rest.remove_prefix(1);
  }

  bool startWrapper(std::string_view text) {
    std::optional<std::vector<std::string>> path = pathOfWrapper(text);
    if (!path) return false;
    path_ = std::move(*path);
    // A wrapper that holds no records becomes a blank line, so that the line counts still include it.
    if (path_.empty()) lines_ += '\n';
    isInWrapper_ = true;
    return true;
  }

  // Consumes the next token inside a wrapper object. It enters the next array of the path, and skips any other member.
  void takeMember(std::string_view& rest) {
    const char c = rest.front();
    if (step_ < path_.size() && consumeTokens(rest, {concat('"', path_[step_], '"'), ":", "["})) {
      outer_ += '[';
      ++step_;
    } else if (isSpace(c) || c == ',' || c == ':' || c == ']' || c == '}') {
      rest.remove_prefix(1);
      if (c == '}') outer_.pop_back();
      isInWrapper_ = contains(outer_, "{");
    } else {
      startValue(rest, /*isKept=*/false);
    }
  }

  void startValue(std::string_view& rest, bool isKept) {
    const char c = last_ = rest.front();
    rest.remove_prefix(1);
    open_ += c == '{' || c == '[' ? c : '?';
    isInString_ = c == '"';
    isKept_ = isKept;
    if (isKept) lines_ += c;
  }

  void takeInside(std::string_view& rest) {
    const char c = rest.front();
    const bool isInObject = open_.back() == '{';
    if (isInString_
            ? c == '\n'
            : (open_ == "?" && isAmong(c, isKept_ ? ",]}\n" : ",]}\n:")) || (c == '{' && isInObject && last_ != ':'))
      return endLine();
    rest.remove_prefix(1);
    if (isInString_) {
      isInString_ = std::exchange(isEscaped_, !isEscaped_ && c == '\\') || c != '"';
    } else if (c == '\n' || c == '\r' || (isSpace(c) && isIndent_)) {
      isIndent_ = true;
      return;
    } else if (c == '{' || c == '[') {
      if (open_.size() <= kMaxNesting) open_ += c;
    } else if (c == '}' || c == ']') {
      open_.pop_back();
    } else {
      isInString_ = c == '"';
    }
    isIndent_ = false;
    if (!isSpace(c)) last_ = c;
    if (isKept_) lines_ += c;
    if (open_.empty()) endLine();
  }

  void endLine() {
    if (isKept_) lines_ += '\n';
    open_.clear();
    isInString_ = isEscaped_ = isIndent_ = false;
  }

  static constexpr std::size_t kLookahead = 256;
  static constexpr std::size_t kRefillBytes = 256 * kKiB;

  PeekStream text_;
  std::string fileName_;
  bool mayGrow_;
  std::size_t wanted_ = 2 * kLookahead;
  bool hasWaited_ = false;  // True after waiting for more of an object that may be a wrapper.
  std::string lines_;
  std::size_t given_ = 0;

  std::string outer_;  // The brackets that are open around the records.
  bool isInWrapper_ = false;
  std::vector<std::string> path_;
  std::size_t step_ = 0;  // The number of arrays in `path_` that are open.

  // These members describe the value that is being copied or skipped.
  bool isKept_ = true;
  std::string open_;  // The value's open brackets. It starts with ? for a scalar.
  char last_ = 0;     // The last character that was not white space.
  bool isInString_ = false;
  bool isEscaped_ = false;
  bool isIndent_ = false;
};

}  // namespace

std::span<const JsonWrapper> jsonWrappers() {
  static constexpr auto kWrappers = std::to_array<JsonWrapper>({
      // CloudTrail, and the digests that it stores beside its logs
      {"Records", "", R"({"Records":[{"eventName":"Get"},{"eventName":"Put"}]})"},
      {"",
       "awsAccountId digestStartTime digestEndTime digestS3Bucket digestS3Object digestPublicKeyFingerprint "
       "digestSignatureAlgorithm newestEventTime oldestEventTime previousDigestS3Bucket previousDigestS3Object "
       "previousDigestHashValue previousDigestHashAlgorithm previousDigestSignature logFiles",
       R"({"awsAccountId":"1","digestStartTime":"2024-03-01T10:00:00Z","logFiles":[{"s3Object":"a.json.gz"}]})", 0},
      // CloudWatch Logs, as its API returns them and as a subscription delivers them
      {"events", "searchedLogStreams nextForwardToken nextBackwardToken",
       R"({"events":[{"message":"a"},{"message":"b"}],"searchedLogStreams":[{"logStreamName":"s"}]})"},
      {"logEvents", "messageType owner logGroup logStream subscriptionFilters policyLevel",
       R"({"messageType":"DATA_MESSAGE","subscriptionFilters":["all"],"logEvents":[{"message":"a"},{"message":"b"}]})"},
      // Azure's diagnostic logs, and its REST API
      {"records", "", R"({"records":[{"category":"a"},{"category":"b"}]})"},
      {"value", "", R"({"value":[{"category":"a"},{"category":"b"}],"nextLink":null})"},
      // OpenTelemetry's protocol
      {"resourceLogs scopeLogs logRecords", "",
       R"({"resourceLogs":[{"resource":{"attributes":[{"key":"k"}]},"scopeLogs":[{"scope":{},"logRecords":[{"body":{}}]},)"
       R"({"logRecords":[{"body":{}}],"schemaUrl":"]}"}]}]})"},
  });
  return kWrappers;
}

bool startsJsonArray(std::string_view start) {
  std::string_view rest = start;
  if (pathOfWrapper(start) || consumeTokens(rest, {"[", "{", "\""})) return true;
  if (consumeTokens(rest, {"[", "]"})) return trim(rest).empty();
  return consumeTokens(rest, {"{"}) && (rest.starts_with('\n') || rest.starts_with("\r\n")) &&
         consumeTokens(rest, {"\""});
}

bool holdsJsonArray(PeekStream& stream) {
  constexpr std::size_t kProbeBytes = 128;
  const std::string_view start = trim(stream.peek(1));
  if (!start.starts_with('[') && !start.starts_with('{')) return false;
  return startsJsonArray(stream.peek(mayBeWrapper(stream.peek(kProbeBytes)) ? kWrapperBytes : kProbeBytes));
}

std::unique_ptr<Stream> splitJsonArray(std::unique_ptr<Stream> text, std::string fileName, bool mayGrow) {
  return std::make_unique<JsonArrayStream>(std::move(text), std::move(fileName), mayGrow);
}

}  // namespace logmill

// The splitter tracks only quotes and brackets, and leaves validation to the JSON parser. A damaged object must not
// swallow later ones, so an object also ends at a newline in a string, or where a `{` appears in place of a name.
#include "input/json_array.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "input/json_wrappers.h"

namespace logmill {
namespace {

// Consumes all the tokens, each after optional white space. If one does not match, consumes nothing and returns false.
bool consumeTokens(std::string_view& text, std::initializer_list<std::string_view> tokens) {
  std::string_view rest = text;
  for (const std::string_view token : tokens) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (!consume(rest, token)) return false;
  }
  text = rest;
  return true;
}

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
        !outer_.empty() && outer_.back() == '{' ? takeMember(rest) : takeItem(rest);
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
    return isInWrapper_ = true;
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

bool startsJsonArray(std::string_view start) {
  std::string_view rest = start;
  if (pathOfWrapper(start) || consumeTokens(rest, {"[", "{", "\""})) return true;
  if (consumeTokens(rest, {"[", "]"})) return trim(rest).empty();
  return consumeTokens(rest, {"{"}) && (rest.starts_with('\n') || rest.starts_with("\r\n")) &&
         consumeTokens(rest, {"\""});
}

std::unique_ptr<Stream> splitJsonArray(std::unique_ptr<Stream> text, std::string fileName, bool mayGrow) {
  return std::make_unique<JsonArrayStream>(std::move(text), std::move(fileName), mayGrow);
}

}  // namespace logmill

// A position in a text, for scanners whose results are cached. It records how much of the text a result depends on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// To look ahead, copy the cursor, and assign the copy back to keep what it read. All copies update one count of the
// bytes that were looked at, so a scanner's result holds for any text that starts with those bytes.
class Cursor {
 public:
  // `bytesSeen` must outlive the cursor and its copies.
  Cursor(std::string_view text, std::size_t& bytesSeen, std::size_t position = 0)
      : text_(text), bytesSeen_(&bytesSeen), position_(position) {}

  [[nodiscard]] std::size_t position() const { return position_; }
  void advance(std::size_t count) { position_ += count; }

  // Returns the byte that is `ahead` bytes after the position, or NUL past the end of the text.
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    const std::size_t at = position_ + ahead;
    *bytesSeen_ = std::max(*bytesSeen_, at + 1);
    return at < text_.size() ? text_[at] : '\0';
  }

  [[nodiscard]] bool isAtLineEnd(std::size_t ahead = 0) const { return isAmong(peek(ahead), {"\0\n\r", 3}); }

  // Returns the run of bytes at the position that pass `test`. The test must be false for NUL.
  template <typename Test>
  [[nodiscard]] std::string_view peekWhile(Test test) const {
    std::size_t end = position_;
    while (end < text_.size() && test(text_[end])) ++end;
    *bytesSeen_ = std::max(*bytesSeen_, end + 1);
    return {text_.data() + position_, end - position_};
  }

  [[nodiscard]] bool startsWith(std::string_view prefix) const {
    for (std::size_t i = 0; i < prefix.size(); ++i) {
      if (peek(i) != prefix[i]) return false;
    }
    return true;
  }

  // The `take` and `skip` methods move the position past what they match.

  bool take(std::string_view prefix) {
    if (!startsWith(prefix)) return false;
    advance(prefix.size());
    return true;
  }

  bool takeOneOf(std::string_view bytes) {
    if (!isAmong(peek(), bytes)) return false;
    advance(1);
    return true;
  }

  bool skipAll(std::string_view bytes) {
    const std::size_t start = position_;
    while (takeOneOf(bytes)) {
    }
    return position_ > start;
  }

  template <typename Test>
  std::string_view takeWhile(Test test) {
    const std::string_view run = peekWhile(test);
    advance(run.size());
    return run;
  }

  // Returns the text from the earlier position `start` up to the current one.
  [[nodiscard]] std::string_view since(std::size_t start) const { return text_.substr(start, position_ - start); }

  // A cache treats all digits as equal, so a scanner must call this when the value of a digit decides its result.
  void forbidCaching() const { *bytesSeen_ = SIZE_MAX; }

 private:
  std::string_view text_;
  std::size_t* bytesSeen_;
  std::size_t position_;
};

}  // namespace logmill

// A position in a text, for scanners whose results are cached by the shape of the text that they looked at.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// A copy is a way to look ahead: assign it back to keep what it read. All copies add to one count of the bytes that
// have been looked at, so a scanner's result holds for any text that starts with those bytes.
class Cursor {
 public:
  // `bytesSeen` must outlive the cursor and its copies.
  Cursor(std::string_view text, std::size_t& bytesSeen, std::size_t position = 0)
      : text_(text), bytesSeen_(&bytesSeen), position_(position) {}

  [[nodiscard]] std::size_t position() const { return position_; }
  void advance(std::size_t count) { position_ += count; }

  // The byte that far ahead, or NUL past the end.
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    const std::size_t at = position_ + ahead;
    *bytesSeen_ = std::max(*bytesSeen_, at + 1);
    return at < text_.size() ? text_[at] : '\0';
  }

  [[nodiscard]] bool isAtLineEnd(std::size_t ahead = 0) const { return isAmong(peek(ahead), {"\0\n\r", 3}); }

  // The run of bytes from here on that pass the test, which NUL must not.
  template <typename Test>
  [[nodiscard]] std::string_view peekWhile(Test test) const {
    std::size_t size = 0;
    while (test(peek(size))) ++size;
    return {text_.data() + position_, size};
  }

  [[nodiscard]] bool startsWith(std::string_view prefix) const {
    for (std::size_t i = 0; i < prefix.size(); ++i) {
      if (peek(i) != prefix[i]) return false;
    }
    return true;
  }

  // The rest of these move past what they match.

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

  // The text from an earlier position to here.
  [[nodiscard]] std::string_view since(std::size_t start) const { return text_.substr(start, position_ - start); }

  // A cache takes one digit for any other, so a scanner calls this when the value of a digit decides its result.
  void forbidCaching() const { *bytesSeen_ = SIZE_MAX; }

 private:
  std::string_view text_;
  std::size_t* bytesSeen_;
  std::size_t position_;
};

}  // namespace logmill

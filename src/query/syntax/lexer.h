#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// A Lexer is a cursor in the text of an option. The parsers copy it to look ahead. The methods that take or test the
// next text first skip spaces, except for `touchesBracket`.
class Lexer {
 public:
  // Counts one level of nesting while it lives. Nesting that is too deep is a usage error.
  class NestingGuard {
   public:
    explicit NestingGuard(Lexer& lexer);
    NestingGuard(const NestingGuard&) = delete;
    NestingGuard& operator=(const NestingGuard&) = delete;
    ~NestingGuard() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

  Lexer(std::string_view option, std::string_view text) : option_(option), text_(text), rest_(text) {}

  std::string_view rest();
  std::size_t offset() { return text_.size() - rest().size(); }
  bool atEnd() { return rest().empty(); }
  bool atEndOfItem() { return atEnd() || rest_.starts_with(','); }
  // Returns the text that has been taken since the offset `start`.
  [[nodiscard]] std::string_view since(std::size_t start) const;

  std::string_view take(std::size_t size);
  bool accept(std::string_view symbol);
  // Takes `word` if it is the whole next word, in any letter case.
  bool acceptWord(std::string_view word);
  // Takes a function's name, in any letter case, and its opening bracket, if both come next.
  bool acceptCall(std::string_view name);
  void expect(std::string_view symbol);

  // Takes the text up to a space, bracket, comma, quote or comparison operator.
  std::string_view word();
  // Like `word`, but also stops at + * or /, and at a - that is not inside the word.
  std::string_view operand();

  // These return whether + - * or / comes next, or was taken last.
  bool startsWithArithmetic() { return !atEnd() && contains(kArithmetic, rest_.substr(0, 1)); }
  [[nodiscard]] bool followsArithmetic() const {
    return !since(0).empty() && contains(kArithmetic, {&since(0).back(), 1});
  }

  // Returns whether a comparison operator comes next.
  bool startsWithComparison() { return !atEnd() && contains("=!<>~", rest_.substr(0, 1)); }

  // Returns whether an opening bracket comes next, with no space before it.
  [[nodiscard]] bool touchesBracket() const { return rest_.starts_with('('); }

  // Takes the next bracket and all up to its closing bracket. If that is missing, it takes nothing and returns false.
  bool skipBrackets();

  // Takes a text that is quoted with one of `marks`. A backslash escapes the mark; any other backslash is kept.
  std::optional<std::string> quoted(std::string_view marks);

  // These build or throw a usage error that shows the option's text with a caret at `offset`.
  [[nodiscard]] std::string textAt(std::size_t offset, std::string_view problem) const;
  [[noreturn]] void failAt(std::size_t offset, std::string_view problem) const;
  [[noreturn]] void fail(std::string_view problem) { failAt(offset(), problem); }

 private:
  static constexpr std::string_view kArithmetic = "+-*/";

  std::string_view option_;
  std::string_view text_;
  std::string_view rest_;
  std::size_t depth_ = 0;
};

}  // namespace logmill

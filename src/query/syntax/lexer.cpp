#include "query/syntax/lexer.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/printable.h"

namespace logmill {

Lexer::NestingGuard::NestingGuard(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == kMaxNesting) lexer.fail("more than 256 levels of nesting");
  ++lexer.depth_;
}

std::string_view Lexer::rest() {
  while (!rest_.empty() && isSpace(rest_.front())) rest_.remove_prefix(1);
  return rest_;
}

std::string_view Lexer::since(std::size_t start) const { return trim(between(text_.data() + start, rest_.data())); }

std::string_view Lexer::take(std::size_t size) {
  const std::string_view taken = rest().substr(0, size);
  rest_.remove_prefix(taken.size());
  return taken;
}

bool Lexer::accept(std::string_view symbol) { return rest().starts_with(symbol) && consume(rest_, symbol); }

bool Lexer::acceptWord(std::string_view wanted) {
  const std::string_view before = rest_;
  if (equalIgnoringCase(word(), wanted)) return true;
  rest_ = before;
  return false;
}

bool Lexer::acceptCall(std::string_view name) {
  const std::string_view before = rest_;
  if (equalIgnoringCase(operand(), name) && accept("(")) return true;
  rest_ = before;
  return false;
}

void Lexer::expect(std::string_view symbol) {
  if (!accept(symbol)) fail(concat("expected '", symbol, "'"));
}

std::string_view Lexer::word() { return take(rest().find_first_of(" \t\r\n(),=!<>~'\"`&|")); }

std::string_view Lexer::operand() {
  std::string_view run = rest();
  run = run.substr(0, run.find_first_of(" \t\r\n(),=!<>~'\"`&|+*/"));
  return take(run.starts_with('-') ? 0 : run.find_last_not_of('-') + 1);
}

// A quote that follows a letter or a digit, as in it's, starts no quoted text.
bool Lexer::skipBrackets() {
  const std::string_view text = rest();
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (contains("'\"`", text.substr(at, 1)) && !isLetter(text[at - 1]) && !isDigit(text[at - 1])) {
      at = std::min(text.find(text[at], at + 1), text.size());
    } else if (text[at] == '(') {
      ++depth;
    } else if (text[at] == ')' && --depth == 0) {
      take(at + 1);
      return true;
    }
  }
  return false;
}

std::optional<std::string> Lexer::quoted(std::string_view marks) {
  if (atEnd() || !contains(marks, rest_.substr(0, 1))) return std::nullopt;
  const std::size_t start = offset();
  const std::string_view mark = take(1);
  std::string text;
  while (!consume(rest_, mark)) {
    if (rest_.empty()) failAt(start, "this quote is not closed");
    if (rest_.starts_with("\\\\")) {
      text += rest_.front();
      rest_.remove_prefix(1);
    } else if (rest_.starts_with('\\') && rest_.substr(1).starts_with(mark)) {
      rest_.remove_prefix(1);
    }
    text += rest_.front();
    rest_.remove_prefix(1);
  }
  return text;
}

std::string Lexer::textAt(std::size_t offset, std::string_view problem) const {
  return concat(option_, ": ", problem, "\n", pointAt(text_, offset));
}

void Lexer::failAt(std::size_t offset, std::string_view problem) const { failUsage(textAt(offset, problem)); }

}  // namespace logmill

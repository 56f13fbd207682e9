// ComparisonBuilder decides what the literals on the right side of a comparison mean: numbers, times, levels or texts.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "plan/comparison.h"
#include "plan/expression.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"
#include "value/calendar.h"

namespace logmill {

struct Literal {
  std::string text;
  bool isQuoted = false;
  std::size_t offset = 0;  // Where an error's caret points.
  bool isTyped = true;     // False for a line of a file, in which no word has a special meaning.
};

// A literal that could never give what was meant, such as a word compared with a number, is a usage error.
class ComparisonBuilder {
 public:
  ComparisonBuilder(Comparison::Kind kind, const Expression& subject, Parsing parsing);

  void add(const Literal& literal);
  // Like `add`, for a single literal after an operator, which the user might have meant as a field.
  void addAlone(const Literal& literal);

  // Returns whether a bare word is a number, a size, a duration, a time or a level.
  [[nodiscard]] bool isBound(std::string_view word) const;

  // Adds a literal for each line of a file. `#` starts a comment, and a tab starts a label.
  void addFile(const Literal& path);

  std::shared_ptr<const Comparison> finish();

 private:
  [[nodiscard]] std::string canonical() const;
  bool addAddresses(std::string_view line, const Literal& path);
  void addMember(const Literal& literal);
  void setBound(const Literal& literal);
  bool addInOwnSpelling(const Literal& literal);
  bool addDaysOf(absl::CivilMonth month);
  void noteAmbiguousWord(const Literal& literal);
  [[nodiscard]] bool isTime() const { return subject_.staticType.isTime(); }
  [[nodiscard]] std::optional<Instant> instantIn(std::string_view text) const;
  [[noreturn]] void fail(const Literal& literal, std::string_view problem) const;

  const Expression& subject_;
  const Lexer& lexer_;
  ParseContext& context_;
  const Resolver& resolver_;
  std::shared_ptr<Comparison> comparison_;
  Comparison::Kind kind_;  // The operator as typed. That of `comparison_` may differ.
  std::string literals_;
};

}  // namespace logmill

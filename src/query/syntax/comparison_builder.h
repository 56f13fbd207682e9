// What the right side of a comparison means.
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
  std::size_t offset = 0;  // for a caret
};

// A literal that could never give what was meant, such as a word compared with a number, is a usage error.
class ComparisonBuilder {
 public:
  ComparisonBuilder(Comparison::Kind kind, const Expression& subject, Parsing parsing);

  void add(const Literal& literal);
  // The same for the one value after an operator, which might have been meant as a field.
  void addAlone(const Literal& literal);

  // Whether a bare word is a number, a size, a duration, a time or a level.
  [[nodiscard]] bool isBound(std::string_view word) const;

  // One value on each line. `#` starts a comment.
  void addFile(const Literal& path);

  std::shared_ptr<const Comparison> finish();

 private:
  [[nodiscard]] std::string canonical() const;
  bool addAddresses(std::string_view line, const Literal& path);
  void addMember(const Literal& literal);
  void setBound(const Literal& literal);
  bool addInOwnSpelling(const Literal& literal);
  void noteLookalike(const Literal& literal);
  [[nodiscard]] bool isTime() const { return subject_.staticType.isTime(); }
  [[nodiscard]] std::optional<Instant> instantIn(std::string_view text) const;
  [[noreturn]] void fail(const Literal& literal, std::string_view problem) const;

  const Expression& subject_;
  const Lexer& lexer_;
  ParseContext& context_;
  const Resolver& resolver_;
  std::shared_ptr<Comparison> comparison_;
  Comparison::Kind kind_;  // as typed
  std::string literals_;
};

}  // namespace logmill

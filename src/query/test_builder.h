// What the right side of a comparison means.
#pragma once

#include "query/condition.h"

namespace logmill {

struct Literal {
  std::string text;
  bool isQuoted = false;
  std::size_t offset = 0;  // for a caret
};

// A literal that could never give what was meant, such as a word compared with a number, is a usage error.
class TestBuilder {
 public:
  TestBuilder(Test::Kind kind, const Expression& subject, const Cursor& cursor, Surroundings& surroundings);

  void add(const Literal& literal);
  // One value on each line. `#` starts a comment.
  void addFile(const Literal& path);

  [[nodiscard]] std::string canonical() const;
  std::shared_ptr<const Test> finish();

 private:
  bool addAddresses(std::string_view line, const Literal& path);
  void addMember(const Literal& literal);
  void setBound(const Literal& literal);
  [[nodiscard]] bool isTime() const { return subject_.type == ValueType::kTime || subject_.type == ValueType::kBucket; }
  [[nodiscard]] std::optional<Instant> instantIn(std::string_view text) const;
  [[noreturn]] void fail(const Literal& literal, std::string_view problem) const;

  const Expression& subject_;
  const Cursor& cursor_;
  Surroundings& surroundings_;
  std::shared_ptr<Test> test_;
  std::string literals_;
};

}  // namespace logmill

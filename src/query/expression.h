// Fields and the functions of them.
#pragma once

#include <string>
#include <vector>

#include "base/calendar.h"
#include "format/layout.h"
#include "query/cursor.h"

namespace logmill {

// What parsing a query draws on besides its text, and what it notes on the way.
struct Surroundings {
  Zone zone;
  Instant now = 0;
  std::vector<std::string> filesRead{};
  bool mayReadFiles = true;  // not for text that came from another machine
};

// How values sort and print. The numbers are stored; add new types at the end.
enum class ValueType : std::uint8_t { kText, kNumber, kTime, kBucket };

// A field, or a function of one expression.
struct Expression {
  std::string field{};
  std::vector<Expression> argument{};
  // Makes a function's transform for a file that writes numbers in this way.
  std::function<Transform(DecimalMark)> transform{};
  bool canFail = false;  // whether it can give kNotANumber
  // It follows from the query alone and never from a file, so that results over different files agree.
  ValueType type = ValueType::kText;
  // The same for any two ways of typing the same expression.
  std::string canonical{};

  static Expression ofField(std::string name);
  // The field at the bottom of it.
  [[nodiscard]] const std::string& baseField() const { return argument.empty() ? field : argument[0].baseField(); }
};

// With `spacedNames`, a field's name may be several words, up to `as` or the end of the list item.
Expression parseExpression(Cursor& cursor, Surroundings& surroundings, bool spacedNames);

// A name after `as`: a word, or anything in quotes.
std::string parseName(Cursor& cursor);

}  // namespace logmill

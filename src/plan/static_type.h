// What a query's text alone says of some values. It never depends on a file, so that results over different files
// agree.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// How a key's values sort and print. The numbers are stored; add new types at the end.
enum class KeyType : std::uint8_t { kText, kNumber, kTime, kBucket, kWeekday, kPattern };

// What the text of a query alone says about an expression's values. It never depends on a file, so that results over
// different files agree.
struct StaticType {
  // Texts whose format is known, so that a literal that is compared with them can be converted to that format.
  enum class Spelling : std::uint8_t { kAny, kDate, kClass };

  KeyType type = KeyType::kText;
  Unit unit = Unit::kNone;
  bool isList = false;   // A test of a list holds if it holds for any item.
  bool isLevel = false;  // Log levels are compared by meaning, and not by spelling.
  Spelling spelling = Spelling::kAny;
  std::optional<Decimal> edgeWidth{};  // The width of a bucket() call, or 0 if it uses its own scale.

  [[nodiscard]] bool isTime() const { return type == KeyType::kTime || type == KeyType::kBucket; }
};

StaticType staticTypeOfField(std::string_view fieldName);

}  // namespace logmill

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

struct StaticType {
  // Texts of which logmill knows the spelling, so that it can put a literal into it.
  enum class Spelling : std::uint8_t { kAny, kDate, kClass };

  KeyType type = KeyType::kText;
  Unit unit = Unit::kNone;
  bool isList = false;   // so a test holds if it holds for any item
  bool isLevel = false;  // so it is compared by meaning
  Spelling spelling = Spelling::kAny;
  std::optional<Decimal> edgeWidth{};  // of bucket(), which has 0 for its scale

  [[nodiscard]] bool isTime() const { return type == KeyType::kTime || type == KeyType::kBucket; }
};

StaticType staticTypeOfField(std::string_view fieldName);

}  // namespace logmill

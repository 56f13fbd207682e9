// Numbers as logs and spreadsheets write them.
#pragma once

#include <optional>
#include <string_view>

#include "base/batch.h"
#include "base/decimal.h"

namespace logmill {

enum class DecimalMark : std::uint8_t {
  kPoint,
  kEither,  // a file with `;` between columns, where 1,5 is a number
  kComma,   // one that is seen to use commas, where 1.234 could be a thousand and is refused
};

// A sign, digits, a fraction and an exponent, with optional spaces around them. Rounds to nine places, half away
// from zero. A number too large for a Decimal is none.
std::optional<Decimal> parseNumber(std::string_view text, DecimalMark mark = DecimalMark::kPoint);

struct Numbers {
  enum class Kind : std::uint8_t { kAbsent, kNumber, kTime, kBad };  // a time is in seconds since 1970
  PerRow<Decimal> values;                                            // 0 where missing or bad
  PerRow<Kind> kinds;
};

// Returns whether any value was bad.
bool parseNumbers(const Column& texts, Rows rows, DecimalMark mark, Numbers& numbers);

}  // namespace logmill

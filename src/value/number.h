// Parses numbers and durations as logs, spreadsheets and people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "value/decimal.h"

namespace logmill {

// What is known about the decimal separator, which is a point or a comma. The other of the two separates thousands, as
// a space or an apostrophe also does.
enum class DecimalMark : std::uint8_t {
  kUnspecified,  // 1.204 is a fraction, as in any log. 1,204 and 1,5 are not read.
  kPoint,
  kComma,
  kNeither,  // 1.5 is a fraction. 1.204, 1,204 and 1,5 are not read.
  kEither,   // 1.5 and 1,5 are fractions. 1.204 and 1,204 are not read.
};

// Parses a sign, digits, a point with a fraction, and an exponent, with optional spaces around the whole. It rounds to
// nine places, half away from zero, but never to zero. Returns nullopt if the text is not a number, or is too large for
// a Decimal.
std::optional<Decimal> parseNumber(std::string_view text);
// Like `parseNumber`, but allows thousands separators and a decimal comma. Returns nullopt for an ambiguous text.
std::optional<Decimal> readNumber(std::string_view text, DecimalMark mark);
// Returns the number only if printing it gives exactly the same text.
std::optional<Decimal> exactNumber(std::string_view text);
// Returns whether the text is a number of any size in the syntax of JSON. Leading zeros are allowed.
bool isJsonNumber(std::string_view text);

// Parses one to eight digits without a loop, by summing them in pairs within a 64-bit word. The text needs padding.
inline bool parseShortInteger(std::string_view text, std::int64_t& value) {
  if (text.size() - 1 >= 8) return false;
  std::uint64_t digits = (load<std::uint64_t>(text.data()) ^ 0x3030303030303030) << (64 - 8 * text.size());
  if (((digits | (digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) != 0) return false;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  value = static_cast<std::int64_t>((digits * 10000 + (digits >> 32)) & 0xffffffff);
  return true;
}

// Returns the length in seconds of a unit such as ms, min or d.
std::optional<Decimal> secondsInUnit(std::string_view unit);

// Parses a duration with units into seconds: 1.5s, 250 µs, or 1m30s as Go prints it.
std::optional<Decimal> secondsWithUnits(std::string_view text);

}  // namespace logmill

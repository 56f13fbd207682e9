#include "format/number.h"

#include "base/text.h"

namespace logmill {
namespace {

std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits = between(text.data(), std::find_if_not(text.data(), endOf(text), isDigit));
  text.remove_prefix(digits.size());
  return digits;
}

// whole.fraction times ten to the `exponent`.
std::optional<Decimal> scaled(std::string_view whole, std::string_view fraction, std::int64_t exponent) {
  const std::int64_t written = std::ssize(whole) + std::ssize(fraction);
  const auto digitAt = [&](std::int64_t at) {
    if (at < 0 || at >= written) return 0;
    return (at < std::ssize(whole) ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  const std::int64_t kept = std::ssize(whole) + exponent + kDecimalPlaces;
  Decimal value = 0;
  for (std::int64_t at = 0; at < kept && (at < written || value != 0); ++at) {
    if (value > kLargestDecimal / 10 || __builtin_add_overflow(value * 10, digitAt(at), &value)) return std::nullopt;
  }
  if (digitAt(kept) >= 5 && __builtin_add_overflow(value, 1, &value)) return std::nullopt;
  return value;
}

// 1.234,5 and 1.234.567, whose points can only be thousands marks, without them. Otherwise nothing.
std::string withoutThousandsPoints(std::string_view text) {
  std::string plain(takeDigits(text));
  if (plain.empty() || plain.size() > 3) return "";
  std::size_t groups = 0;
  for (; consume(text, "."); ++groups) {
    const std::string_view group = takeDigits(text);
    if (group.size() != 3) return "";
    plain += group;
  }
  return groups > 1 || (groups == 1 && text.starts_with(',')) ? plain.append(text) : "";
}

std::optional<Decimal> parseUnsigned(std::string_view text, DecimalMark mark) {
  constexpr std::int64_t kLargestExponent = 1'000'000'000;
  const std::string_view whole = takeDigits(text);
  const bool hasPoint = consume(text, ".");
  const bool hasFraction = hasPoint || (mark != DecimalMark::kPoint && consume(text, ","));
  const std::string_view fraction = hasFraction ? takeDigits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  if (mark == DecimalMark::kComma && hasPoint && fraction.size() == 3 && whole.size() <= 3 && whole > "0") {
    return std::nullopt;
  }
  std::int64_t exponent = 0;
  if (consume(text, "e") || consume(text, "E")) {
    const bool negative = consume(text, "-");
    if (!negative) consume(text, "+");
    if (!isDigits(text)) return std::nullopt;
    for (const char digit : takeDigits(text)) exponent = std::min(exponent * 10 + (digit - '0'), kLargestExponent);
    if (negative) exponent = -exponent;
  }
  return text.empty() ? scaled(whole, fraction, exponent) : std::nullopt;
}

// One to eight digits in one step: they are moved to the top of a word, and then summed in pairs.
bool parseShortInteger(std::string_view text, std::int64_t& value) {
  if (text.size() - 1 >= 8) return false;
  std::uint64_t digits = (load<std::uint64_t>(text.data()) ^ 0x3030303030303030) << (64 - 8 * text.size());
  if (((digits | (digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) != 0) return false;
  digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
  value = static_cast<std::int64_t>((digits * 10000 + (digits >> 32)) & 0xffffffff);
  return true;
}

}  // namespace

std::optional<Decimal> parseNumber(std::string_view text, DecimalMark mark) {
  text = trim(text);
  const bool negative = consume(text, "-");
  if (!negative) consume(text, "+");
  std::optional<Decimal> value = parseUnsigned(text, mark);
  if (!value && mark != DecimalMark::kPoint) value = parseUnsigned(withoutThousandsPoints(text), mark);
  if (value && negative) *value = -*value;
  return value;
}

bool parseNumbers(const Column& texts, Rows rows, DecimalMark mark, Numbers& numbers) {
  bool anyBad = false;
  for (const Row row : rows) {
    const std::string_view text = texts[row];
    if (std::int64_t small = 0; parseShortInteger(text, small)) {
      numbers.values[row] = Decimal{small * kDecimalOne};
      numbers.kinds[row] = Numbers::Kind::kNumber;
    } else if (isMissing(trim(text)) && !isNotANumber(text)) {
      numbers.values[row] = 0;
      numbers.kinds[row] = Numbers::Kind::kAbsent;
    } else {
      const std::optional<Decimal> value = parseNumber(text, mark);
      numbers.values[row] = value.value_or(0);
      numbers.kinds[row] = value ? Numbers::Kind::kNumber : Numbers::Kind::kBad;
      anyBad |= !value;
    }
  }
  return anyBad;
}

}  // namespace logmill

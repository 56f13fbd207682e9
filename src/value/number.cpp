#include "value/number.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/text/text.h"
#include "value/calendar.h"

namespace logmill {
namespace {

std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits = between(text.data(), std::find_if_not(text.data(), endOf(text), isDigit));
  text.remove_prefix(digits.size());
  return digits;
}

// Returns whole.fraction times ten to the power of `exponent`.
std::optional<Decimal> scaled(std::string_view whole, std::string_view fraction, std::int64_t exponent) {
  // Most numbers fit 64 bits, and need no rounding.
  if (exponent == 0 && whole.size() <= kDecimalPlaces && fraction.size() <= kDecimalPlaces) {
    static constexpr auto kScales = std::to_array<std::int64_t>(
        {1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1'000, 100, 10, 1});
    std::int64_t digits = 0;
    for (const std::string_view part : {whole, fraction}) {
      for (const char digit : part) digits = digits * 10 + (digit - '0');
    }
    return digits * kScales[fraction.size()];
  }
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
  const bool isZero =
      value == 0 && whole.find_first_not_of('0') == kNotFound && fraction.find_first_not_of('0') == kNotFound;
  return isZero ? 0 : std::max<Decimal>(value, 1);
}

// `mark` is the decimal separator.
std::optional<Decimal> parseWithMark(std::string_view text, std::string_view mark) {
  constexpr std::int64_t kLargestExponent = 1'000'000'000;
  const bool isNegative = consume(text, "-");
  if (!isNegative) consume(text, "+");
  const std::string_view whole = takeDigits(text);
  const std::string_view fraction = consume(text, mark) ? takeDigits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  std::int64_t exponent = 0;
  if (consume(text, "e") || consume(text, "E")) {
    const bool negative = consume(text, "-");
    if (!negative) consume(text, "+");
    if (!isDigits(text)) return std::nullopt;
    for (const char digit : takeDigits(text)) exponent = std::min(exponent * 10 + (digit - '0'), kLargestExponent);
    if (negative) exponent = -exponent;
  }
  std::optional<Decimal> value = text.empty() ? scaled(whole, fraction, exponent) : std::nullopt;
  if (value && isNegative) *value = -*value;
  return value;
}

// Removes the thousands separators. Returns "" unless they are all alike, and each has three digits after it.
std::string withoutThousands(std::string_view text, std::string_view decimalMark) {
  // Spreadsheets write the space as a no-break space or a narrow no-break space.
  const std::array<std::string_view, 6> marks = {decimalMark == "." ? "," : ".", " ", "\u00a0", "\u202f", "'", "’"};
  std::string plain = consume(text, "-") ? "-" : "";
  if (plain.empty()) consume(text, "+");
  const std::string_view first = takeDigits(text);
  const auto* mark =
      std::find_if(marks.begin(), marks.end(), [text](std::string_view m) { return text.starts_with(m); });
  if (first.empty() || first.size() > 3 || first[0] == '0' || mark == marks.end()) return "";
  plain += first;
  while (consume(text, *mark)) {
    const std::string_view group = takeDigits(text);
    if (group.size() != 3) return "";
    plain += group;
  }
  return text.empty() || text.starts_with(decimalMark) ? plain.append(text) : "";
}

std::optional<Decimal> readWithMark(std::string_view text, std::string_view mark) {
  const std::optional<Decimal> value = parseWithMark(text, mark);
  return value ? value : parseWithMark(withoutThousands(text, mark), mark);
}

constexpr auto kDurationUnits =
    std::to_array<std::pair<std::string_view, Decimal>>({{"ms", 1'000'000},
                                                         {"s", wholeDecimal(1)},
                                                         {"ns", 1},
                                                         {"us", 1'000},
                                                         {"µs", 1'000},
                                                         {"μs", 1'000},
                                                         {"sec", wholeDecimal(1)},
                                                         {"m", wholeDecimal(60)},
                                                         {"min", wholeDecimal(60)},
                                                         {"h", wholeDecimal(3600)},
                                                         {"d", wholeDecimal(kSecondsPerDay)},
                                                         {"w", wholeDecimal(7 * kSecondsPerDay)}});

}  // namespace

std::optional<Decimal> parseNumber(std::string_view text) { return parseWithMark(trim(text), "."); }

std::optional<Decimal> readNumber(std::string_view text, DecimalMark mark) {
  text = trim(text);
  if (mark == DecimalMark::kPoint) return readWithMark(text, ".");
  if (mark == DecimalMark::kComma) return readWithMark(text, ",");
  if (mark == DecimalMark::kUnspecified) {
    if (const std::optional<Decimal> plain = parseWithMark(text, ".")) return plain;
  }
  const std::optional<Decimal> withPoint = readWithMark(text, ".");
  const std::optional<Decimal> withComma = readWithMark(text, ",");
  if (withPoint) return withComma.value_or(*withPoint) == *withPoint ? withPoint : std::nullopt;
  // In a log, 1,5 may be a list and 1.204.500 a version. Only both kinds of separator together prove it is a number.
  const bool showsItself = contains(text, ",") && !parseWithMark(text, ",");
  return mark == DecimalMark::kEither || showsItself ? withComma : std::nullopt;
}

std::optional<Decimal> exactNumber(std::string_view text) {
  std::string_view rest = text;
  consume(rest, "-");
  const std::string_view whole = takeDigits(rest);
  const bool isWholeExact = !whole.empty() && (whole[0] != '0' || whole.size() == 1) && text != "-0";
  const bool isFractionExact =
      rest.empty() || (consume(rest, ".") && isDigits(rest) && rest.size() <= kDecimalPlaces && rest.back() != '0');
  return isWholeExact && isFractionExact ? parseNumber(text) : std::nullopt;
}

bool isJsonNumber(std::string_view text) {
  consume(text, "-");
  if (takeDigits(text).empty() || (consume(text, ".") && takeDigits(text).empty())) return false;
  if (consume(text, "e") || consume(text, "E")) {
    if (!consume(text, "+")) consume(text, "-");
    if (takeDigits(text).empty()) return false;
  }
  return text.empty();
}

std::optional<Decimal> secondsInUnit(std::string_view unit) {
  const auto* found = std::ranges::find_if(kDurationUnits, [unit](const auto& each) { return each.first == unit; });
  return found == kDurationUnits.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Decimal> secondsWithUnits(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  constexpr std::string_view kDigits = ".0123456789";
  if (text.empty() || text.size() > kLongest) return std::nullopt;
  Decimal sum = 0;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(digits.size());
    const std::string_view unit = text.substr(0, text.find_first_of(kDigits));
    text.remove_prefix(unit.size());
    const std::optional<Decimal> count = parseNumber(digits);
    const std::optional<Decimal> size = secondsInUnit(trim(unit));
    if (!count || *count > wholeDecimal(1'000'000'000'000) || !size) return std::nullopt;
    sum += divideRounding(*count * *size, kDecimalOne);
  }
  return sum;
}

}  // namespace logmill

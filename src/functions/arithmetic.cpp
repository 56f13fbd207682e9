#include "functions/arithmetic.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

void setResult(Column& out, Row row, std::optional<Decimal> number, Tag tag = Tag::kNumber) {
  number ? out.setNumber(row, *number, tag) : out.set(row, Tag::kBadNumber);
}

// Calls compute(a, b, out, row) for each pair of operands. If either is a time, ofTimes(a, b) gives the result's tag.
template <typename Compute, typename OfTimes>
Transform eachPair(Compute compute, OfTimes ofTimes) {
  return [=](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& left = *arguments[0];
    const Column& right = *arguments[1];
    for (const Row row : rows) {
      const Tag a = left.tags[row];
      const Tag b = right.tags[row];
      if (a == Tag::kNumber && b == Tag::kNumber) [[likely]] {
        compute(left.numbers[row], right.numbers[row], out, row);
      } else if (isBad(a) || isBad(b)) {
        out.set(row, isBad(a) ? a : b);
      } else if (a == Tag::kMissing || b == Tag::kMissing) {
        out.set(row, Tag::kMissing);
      } else {
        compute(left.numbers[row], right.numbers[row], out, row);
        const Tag tag = isBad(out.tags[row]) ? Tag::kBadNumber : ofTimes(a, b);
        const bool fits = tag == Tag::kNumber || (tag == Tag::kTime && isInCalendar(out.numbers[row]));
        fits ? out.setNumber(row, out.numbers[row], tag) : out.set(row, Tag::kBadNumber);
      }
    }
  };
}

Tag takesNoTimes(Tag /*a*/, Tag /*b*/) { return Tag::kBadNumber; }

template <typename Compute>
Transform eachNumber(Compute compute) {
  return [compute](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& in = *arguments[0];
    for (const Row row : rows)
      in.tags[row] == Tag::kNumber ? setResult(out, row, compute(in.numbers[row])) : out.set(row, in.tags[row]);
  };
}

// Returns the series 1, 2, 5, 10, 20 and so on, from one billionth up to the limit of a Decimal.
const std::vector<Decimal>& scale() {
  static const std::vector<Decimal> kEdges = [] {
    std::vector<Decimal> edges = {1};
    while (edges.back() <= kLargestDecimal / 10) {
      const Decimal power = edges.back();
      edges.insert(edges.end(), {2 * power, 5 * power, 10 * power});
    }
    return edges;
  }();
  return kEdges;
}

std::optional<Decimal> edgeOnScale(Decimal number) {
  if (number >= 0) return number == 0 ? 0 : *std::prev(std::ranges::upper_bound(scale(), number));
  return number < -scale().back() ? std::nullopt : std::optional(-*std::ranges::lower_bound(scale(), -number));
}

Int128 unitsPerSecond(int exponent) {
  Int128 units = 1;
  for (; exponent < 0; ++exponent) units *= 10;
  return units;
}

bool hasOnlyWholeSeconds(std::string_view time) {
  constexpr std::size_t kDigitsOfSeconds = 10;
  return isDigits(time) ? time.size() <= kDigitsOfSeconds : !contains(time, ".");
}

std::optional<Decimal> integerIn(std::string_view text, DecimalMark mark) {
  text = trim(text);
  // A spreadsheet may write the integer 3 as 3.0, but nothing tells 3.000 from three thousand.
  const bool mayHaveComma = mark == DecimalMark::kComma || mark == DecimalMark::kEither;
  const std::size_t point = std::min(text.find_first_of(mayHaveComma ? ".," : "."), text.size());
  const std::string_view whole = text.substr(0, point);
  const std::string_view zeros = text.substr(std::min(point + 1, text.size()));
  const std::string_view digits = whole.substr(whole.starts_with('-') || whole.starts_with('+') ? 1 : 0);
  if (isDigits(digits) && (point == text.size() || zeros == "0" || zeros == "00")) return parseNumber(whole);

  if (mark != DecimalMark::kComma && parseNumber(text)) return std::nullopt;
  const std::optional<Decimal> grouped = readNumber(text, mark);
  return grouped && *grouped % kDecimalOne == 0 ? grouped : std::nullopt;
}

// Returns false if an item is not a number. If every item is missing, `sum` is left unset.
bool addUpList(std::string_view list, std::optional<Decimal>& sum) {
  while (!list.empty()) {
    std::string_view item = takeUntil(list, ' ');
    if (item.ends_with(',')) item.remove_suffix(1);
    if (isMissing(item) || item == ":" || item == "-1") continue;
    const std::optional<Decimal> value = parseNumber(item);
    Decimal total = 0;
    if (!value || __builtin_add_overflow(sum.value_or(0), *value, &total)) return false;
    sum = total;
  }
  return true;
}

// Parses a duration such as 2:03 or 1:02:03.5.
std::optional<Decimal> secondsOnClock(std::string_view text) {
  constexpr std::size_t kLongest = 20;
  const auto colons = std::ranges::count(text, ':');
  if (colons < 1 || colons > 2 || text.size() > kLongest || text.ends_with(':')) return std::nullopt;
  Decimal sum = 0;
  while (!text.empty()) {
    const std::string_view digits = takeUntil(text, ':');
    const std::optional<Decimal> count = parseNumber(digits);
    if (!count || digits.find_first_not_of(".0123456789") != kNotFound) return std::nullopt;
    sum = 60 * sum + *count;
  }
  return sum;
}

}  // namespace

Transform addition() {
  return eachPair([](Decimal a, Decimal b, Column& out, Row row) { setResult(out, row, sumOf(a, b)); },
                  [](Tag a, Tag b) { return a == b ? Tag::kBadNumber : Tag::kTime; });
}

Transform subtraction() {
  return eachPair([](Decimal a, Decimal b, Column& out, Row row) { setResult(out, row, differenceOf(a, b)); },
                  [](Tag a, Tag b) { return a == b ? Tag::kNumber : (a == Tag::kTime ? a : Tag::kBadNumber); });
}

Transform multiplication() {
  return eachPair([](Decimal a, Decimal b, Column& out, Row row) { setResult(out, row, productOf(a, b)); },
                  takesNoTimes);
}

Transform division() {
  return eachPair([](Decimal a, Decimal b, Column& out,
                     Row row) { b == 0 ? out.set(row, Tag::kMissing) : setResult(out, row, quotientOf(a, b)); },
                  takesNoTimes);
}

Transform rounding(int places) {
  return eachNumber([places](Decimal number) { return roundedTo(number, places); });
}

Transform absoluteValue() {
  return eachNumber([](Decimal number) { return number < 0 ? differenceOf(0, number) : number; });
}

Transform bucketEdge(Decimal width) {
  if (width == 0) return eachNumber(edgeOnScale);
  return eachNumber([width](Decimal number) {
    const Decimal rest = number % width;
    return differenceOf(number, rest < 0 ? rest + width : rest);
  });
}

std::optional<Decimal> nextBucketEdge(Decimal edge, Decimal width) {
  if (width > 0) return sumOf(edge, width);
  const auto next = std::ranges::upper_bound(scale(), edge);
  return edge <= 0 || next == scale().end() ? std::nullopt : std::optional(*next);
}

Transform toInteger(DecimalMark mark) {
  return [mark](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      if (in.tags[row] == Tag::kNumber || in.tags[row] == Tag::kTime) {
        const bool isWhole = in.tags[row] == Tag::kNumber && in.numbers[row] % kDecimalOne == 0;
        isWhole ? out.setNumber(row, in.numbers[row]) : out.set(row, Tag::kBadNumber);
      } else if (std::int64_t whole = 0; parseShortInteger(in.texts[row], whole)) {
        out.setNumber(row, wholeDecimal(whole));
      } else if (const std::optional<Decimal> number = integerIn(in.texts[row], mark)) {
        out.setNumber(row, *number);
      } else {
        out.set(row, isBad(in.tags[row]) ? in.tags[row] : Tag::kBadNumber);
      }
    }
  };
}

Transform withDecimalPoint(DecimalMark mark) {
  const std::string_view marks = mark == DecimalMark::kComma ? ".," : (mark == DecimalMark::kEither ? "," : "");
  return [mark, marks](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      const Value value = in.tags[row] == Tag::kMissing ? Value{Tag::kMissing, 0, kEmpty} : in.at(row);
      const bool hasMark = value.tag == Tag::kText && !marks.empty() && value.text.find_first_of(marks) != kNotFound;
      const std::optional<Decimal> number = hasMark ? readNumber(value.text, mark) : std::nullopt;
      out.setNumber(row, value.number, value.tag);
      out.texts[row] = number ? scratch.copy(decimalText(*number)) : value.text;
    }
  };
}

Transform toSeconds(int exponent) {
  return [divisor = unitsPerSecond(exponent)](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      const std::string_view logged = in.texts[row];
      std::optional<Decimal> sum;
      const bool isInSeconds =
          in.tags[row] == Tag::kText && divisor == 1 && isDigit(logged[0]) && !contains(logged, " ");
      if (logged.ends_with('s') && (sum = secondsWithUnits(logged))) {
        out.setNumber(row, *sum);
      } else if (in.tags[row] == Tag::kMissing || isInSeconds || !addUpList(logged, sum)) {
        out.setText(row, logged);
      } else if (sum) {
        out.setNumber(row, divideRounding(*sum, divisor));
      } else {
        out.set(row, Tag::kMissing);
      }
    }
  };
}

Transform durationInSeconds(DecimalMark mark, int exponent) {
  const auto read = [mark, divisor = unitsPerSecond(exponent)](const Value& value) -> std::optional<Decimal> {
    const std::optional<Decimal> number = value.tag == Tag::kNumber ? value.number : readNumber(value.text, mark);
    if (number) return divideRounding(*number, divisor);
    return contains(value.text, ":") ? secondsOnClock(trim(value.text)) : secondsWithUnits(trim(value.text));
  };
  return [read](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      if (in.tags[row] == Tag::kMissing || isBad(in.tags[row])) {
        out.set(row, in.tags[row]);
      } else if (const std::optional<Decimal> seconds = read(in.at(row))) {
        out.setNumber(row, *seconds);
      } else {
        out.set(row, isNull(trim(in.at(row).text)) ? Tag::kMissing : Tag::kBadNumber);
      }
    }
  };
}

Transform totalSeconds() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      Decimal sum = 0;
      const bool isWhole = std::all_of(arguments.begin(), arguments.end(), [&](const Column* stage) {
        const Decimal time = parseNumber(stage->texts[row]).value_or(-1);
        return time >= 0 && !__builtin_add_overflow(sum, time, &sum);
      });
      isWhole ? out.setNumber(row, sum) : out.set(row, Tag::kMissing);
    }
  };
}

Transform secondsBetween() {
  return [parser = TimeParser(Zone())](Columns arguments, Rows rows, Column& out, Arena&) mutable {
    for (const Row row : rows) {
      const std::optional<Instant> start = parser.parse(arguments[0]->texts[row]);
      const std::optional<Instant> end = parser.parse(arguments[1]->texts[row]);
      const bool isKnown =
          start && end &&
          !(hasOnlyWholeSeconds(arguments[0]->texts[row]) && hasOnlyWholeSeconds(arguments[1]->texts[row]));
      isKnown ? out.setNumber(row, secondsOf(*end - *start)) : out.set(row, Tag::kMissing);
    }
  };
}

Transform millisOrMicros() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) {
      const bool isInMillis = arguments[0]->tags[row] == Tag::kText;
      const std::optional<Decimal> number = parseNumber(arguments[isInMillis ? 0 : 1]->texts[row]);
      number ? out.setNumber(row, *number / (isInMillis ? 1'000 : 1'000'000)) : out.set(row, Tag::kMissing);
    }
  };
}

}  // namespace logmill

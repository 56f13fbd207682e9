#include "functions/arithmetic.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "value/column.h"

namespace logmill {
namespace {

void setResult(Column& out, Row row, std::optional<Decimal> number, Tag tag = Tag::kNumber) {
  number ? out.setNumber(row, *number, tag) : out.set(row, Tag::kBadNumber);
}

// Calls compute(a, b, out, row) for each pair of operands. If either is a time, ofTimes(a, b) gives the result's tag.
template <typename Compute, typename OfTimes>
Transform eachPair(Compute compute, OfTimes ofTimes) {
  return [=](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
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
  return [compute](std::span<const Column* const> arguments, Rows rows, Column& out, Arena&) {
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

}  // namespace logmill

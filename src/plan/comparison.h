// What one value is compared with, unless that is another. No comparison holds for a missing value.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "value/address.h"
#include "value/calendar.h"
#include "value/decimal.h"

namespace logmill {

// A number that was typed with or without a unit.
struct Quantity {
  enum class Kind : std::uint8_t { kPlain, kBytes, kSeconds };
  Decimal value = 0;
  Kind kind = Kind::kPlain;
};

struct Comparison {
  // The numbers are stored; add new kinds at the end.
  enum class Kind : std::uint8_t { kPresent, kAmong, kMatches, kBelow, kAtMost, kAbove, kAtLeast };

  struct Range {
    Quantity first;
    Decimal last = 0;
  };

  Kind kind = Kind::kPresent;

  // kAmong holds for a value in any of these.
  TextSet texts{};
  std::vector<Range> ranges{};  // for an ordering of numbers, the one bound
  NetworkSet networks{};
  std::vector<Bucket> periods{};  // a time, or all of a day

  std::string text{};                // a pattern, or the bound of an ordering of text
  std::optional<Instant> instant{};  // the bound of an ordering of times

  // A bit for each level that it holds for, however that is spelt. Such an ordering has no other bound.
  std::optional<unsigned> levels{};

  bool needsUtf8 = false;  // it would mean something else on a text that is not

  // How the comparison ends its expression's canonical text. The second is set if the one value is a quoted text that
  // would mean the same without quotes, and is the spelling without them.
  std::string canonical{};
  std::string canonicalIfBare{};

  // A bare word that was taken as a value, but would have meant these fields in brackets. If the file has them all, it
  // is a usage error.
  struct Lookalike {
    std::vector<std::string> fields;
    std::string error;
  };
  std::optional<Lookalike> lookalike{};

  [[nodiscard]] bool usesSeconds() const {
    return std::any_of(ranges.begin(), ranges.end(),
                       [](const Range& range) { return range.first.kind == Quantity::Kind::kSeconds; });
  }
};

// Of an ordering, against a bound that reaches from `first` to `last`.
template <typename Ordered>
bool inOrder(Comparison::Kind kind, const Ordered& value, const Ordered& first, const Ordered& last) {
  if (kind == Comparison::Kind::kBelow) return value < first;
  if (kind == Comparison::Kind::kAtMost) return value <= last;
  return kind == Comparison::Kind::kAbove ? value > last : value >= first;
}

}  // namespace logmill

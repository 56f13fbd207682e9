// A Comparison holds a comparison's operator and the literals on its right side. It has no literals if the right side
// is another expression. Only a comparison with `null` holds for a missing value.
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

  // kAmong holds for a value that is in any of these four sets.
  TextSet texts{};
  std::vector<Range> ranges{};  // An ordering of numbers has its bound here.
  NetworkSet networks{};
  std::vector<Bucket> periods{};  // Each is a day, a minute, a second or one instant.
  bool matchesMissing = false;

  // A listed text that the user may have taken for a pattern.
  std::string textWithStar{};
  bool isStarQuoted = false;

  std::string text{};                // The regex, or the bound of an ordering of texts.
  std::optional<Instant> instant{};  // The bound of an ordering of times.

  // One bit for each log level that passes, however a record spells that level. An ordering of levels has no other
  // bound.
  std::optional<unsigned> levels{};

  bool needsUtf8 = false;  // The comparison would mean something else on a text that is not UTF-8.

  // `canonical` is the comparison's part of its expression's canonical text. If the only literal is a quoted text that
  // would mean the same without quotes, `canonicalIfBare` is what `canonical` would be without them.
  std::string canonical{};
  std::string canonicalIfBare{};

  // A bare word that was parsed as a literal, but would have named these fields if it were in brackets. If a file has
  // all of the fields, binding fails with `error`.
  struct AmbiguousWord {
    std::vector<std::string> fields;
    std::string error;
  };
  std::optional<AmbiguousWord> ambiguousWord{};
  // Set if `status` is compared with a bare word. That is usual for orders or mail, but a mistake in a web log.
  std::string errorInWebLog{};

  [[nodiscard]] bool usesSeconds() const {
    return std::any_of(ranges.begin(), ranges.end(),
                       [](const Range& range) { return range.first.kind == Quantity::Kind::kSeconds; });
  }
};

// Returns whether `value` passes an ordering (< <= > >=) whose bound reaches from `first` to `last`, as 5xx does.
template <typename Ordered>
bool inOrder(Comparison::Kind kind, const Ordered& value, const Ordered& first, const Ordered& last) {
  if (kind == Comparison::Kind::kBelow) return value < first;
  if (kind == Comparison::Kind::kAtMost) return value <= last;
  return kind == Comparison::Kind::kAbove ? value > last : value >= first;
}

}  // namespace logmill

// Conditions, as typed after --where, --having and --fail-if.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/text_map.h"
#include "query/expression.h"
#include "query/network.h"
#include "query/units.h"

namespace logmill {

// What one value is tested for. No test but kPresent's opposite holds for a missing value.
struct Test {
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

  [[nodiscard]] bool usesSeconds() const;
};

struct Condition {
  enum class Kind : std::uint8_t { kTest, kNot, kAll, kAny };

  Kind kind = Kind::kTest;
  Expression subject{};
  std::shared_ptr<const Test> test{};
  std::vector<Condition> parts{};
  std::string canonical{};

  void forEachTest(const std::function<void(const Expression& subject, const Test& test)>& visit) const;
};

// Reads what stands to the left of an operator.
using SubjectParser = std::function<Expression(Cursor&)>;

// Stops at a closing bracket or the end. A mistake is a usage error with a caret.
Condition parseCondition(Cursor& cursor, Surroundings& surroundings, const SubjectParser& parseSubject);

// The whole of an option's text.
Condition parseWholeCondition(Cursor cursor, Surroundings& surroundings, const SubjectParser& parseSubject);

}  // namespace logmill

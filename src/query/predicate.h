// A condition at work on batches.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "format/regex.h"
#include "format/timestamp.h"
#include "query/condition.h"

namespace logmill {

// A value that cannot be compared leaves the answer open, unless the rest of the condition settles it. In this
// order, `and` is the least of its parts.
enum class Truth : std::uint8_t { kFalse, kBadNumber, kBadTime, kTrue };

// The values of an expression, and how to read them.
struct Operand {
  // For at least the rows that are in play.
  std::function<const Column&()> values;
  bool canFail = false;
  DecimalMark decimalMark = DecimalMark::kPoint;
  std::optional<int> secondsExponent{};
  std::function<std::optional<Instant>(std::string_view)> timeOf{};
};

// One for each thread.
class Predicate {
 public:
  using Binder = std::function<Operand(const Expression&)>;

  // A unit of time against an operand whose unit is not known is a usage error.
  Predicate(const Condition& condition, const Binder& bind);

  void evaluate(Rows rows, PerRow<Truth>& truths);

 private:
  void evaluateChain(Rows rows, PerRow<Truth>& truths);
  void evaluateTest(Rows rows, PerRow<Truth>& truths);
  void evaluateAmong(const Column& values, Rows rows, PerRow<Truth>& truths);
  void evaluateOrder(const Column& values, Rows rows, PerRow<Truth>& truths);

  Condition::Kind kind_;
  std::vector<Predicate> parts_;
  std::shared_ptr<const Test> test_;
  Operand operand_;
  std::vector<std::pair<Decimal, Decimal>> ranges_;  // in the operand's unit, by their start
  std::unique_ptr<Regex> regex_;
  std::unique_ptr<Numbers> numbers_;
};

[[noreturn]] void failUnknownUnit(std::string_view field);

}  // namespace logmill

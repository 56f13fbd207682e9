#include "query/predicate.h"

#include "base/error.h"
#include "base/text.h"

namespace logmill {
namespace {

constexpr Truth truthOf(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }

template <typename Value>
bool inOrder(Test::Kind kind, const Value& value, const Value& first, const Value& last) {
  if (kind == Test::Kind::kBelow) return value < first;
  if (kind == Test::Kind::kAtMost) return value <= last;
  return kind == Test::Kind::kAbove ? value > last : value >= first;
}

}  // namespace

void failUnknownUnit(std::string_view field) {
  failUsage(concat("the unit of ", quote(field), " is not known, so it cannot be compared with a time such as 500ms; ",
                   "use a bare number in the field's own unit, or quotes if the value is text",
                   sameName(field, "time") ? "; for an age, use --since" : ""));
}

Predicate::Predicate(const Condition& condition, const Binder& bind) : kind_(condition.kind), test_(condition.test) {
  for (const Condition& part : condition.parts) parts_.emplace_back(part, bind);
  if (!test_) return;
  operand_ = bind(condition.subject);
  if (test_->kind == Test::Kind::kMatches) regex_ = std::make_unique<Regex>(test_->text);
  if (test_->usesSeconds() && !operand_.secondsExponent) failUnknownUnit(condition.subject.baseField());
  for (const auto& [first, last] : test_->ranges) {
    Decimal scaled = first.value;
    for (int power = operand_.secondsExponent.value_or(0); power < 0 && first.kind == Quantity::Kind::kSeconds;
         ++power) {
      scaled = std::clamp(scaled, -kLargestDecimal / 10, kLargestDecimal / 10) * 10;
    }
    ranges_.emplace_back(scaled, std::max(scaled, first.kind == Quantity::Kind::kSeconds ? scaled : last));
  }
  std::sort(ranges_.begin(), ranges_.end());
  for (std::size_t i = 1; i < ranges_.size(); ++i)
    ranges_[i].second = std::max(ranges_[i].second, ranges_[i - 1].second);
  if (!ranges_.empty()) numbers_ = std::make_unique<Numbers>();
}

void Predicate::evaluate(Rows rows, PerRow<Truth>& truths) {
  if (kind_ == Condition::Kind::kTest) return evaluateTest(rows, truths);
  if (kind_ != Condition::Kind::kNot) return evaluateChain(rows, truths);
  parts_[0].evaluate(rows, truths);
  for (const Row row : rows) {
    if (truths[row] == Truth::kTrue || truths[row] == Truth::kFalse)
      truths[row] = truthOf(truths[row] == Truth::kFalse);
  }
}

// Each part sees only the rows that those before it left unsettled.
void Predicate::evaluateChain(Rows rows, PerRow<Truth>& truths) {
  const Truth settling = truthOf(kind_ == Condition::Kind::kAny);
  const Truth neutral = truthOf(kind_ != Condition::Kind::kAny);
  for (const Row row : rows) truths[row] = neutral;
  Selection open;
  PerRow<Truth> ofPart;
  for (Predicate& part : parts_) {
    part.evaluate(rows, ofPart);
    open.select(rows, [&](Row row) {
      const Truth truth = ofPart[row];
      if (truth != neutral)
        truths[row] = truth == settling || truths[row] == neutral ? truth : std::min(truth, truths[row]);
      return truth != settling;
    });
    rows = open;
  }
}

void Predicate::evaluateTest(Rows rows, PerRow<Truth>& truths) {
  const Column& values = operand_.values();
  if (test_->kind == Test::Kind::kPresent) {
    for (const Row row : rows)
      truths[row] = truthOf(!isMissing(values[row]) && !equalIgnoringCase(values[row], "false"));
  } else if (test_->kind == Test::Kind::kMatches) {
    for (const Row row : rows) truths[row] = truthOf(!isMissing(values[row]) && regex_->foundIn(values[row]));
  } else if (test_->kind == Test::Kind::kAmong) {
    evaluateAmong(values, rows, truths);
  } else {
    evaluateOrder(values, rows, truths);
  }
  if (!operand_.canFail) return;
  for (const Row row : rows) {
    if (isNotANumber(values[row])) truths[row] = Truth::kBadNumber;
  }
}

void Predicate::evaluateAmong(const Column& values, Rows rows, PerRow<Truth>& truths) {
  if (numbers_) parseNumbers(values, rows, operand_.decimalMark, *numbers_);
  const TextSet& texts = test_->texts;
  const auto isListedText = [&](std::string_view value) {
    return texts.size() == 1 ? value == *texts.begin() : !texts.empty() && texts.contains(value);
  };
  for (const Row row : rows) {
    if (numbers_ && numbers_->kinds[row] == Numbers::Kind::kNumber) {
      const Decimal number = numbers_->values[row];
      const auto after =
          std::partition_point(ranges_.begin(), ranges_.end(), [number](const auto& r) { return r.first <= number; });
      truths[row] =
          truthOf((after != ranges_.begin() && number <= std::prev(after)->second) || isListedText(values[row]));
    } else {
      truths[row] =
          truthOf(isListedText(values[row]) || (!test_->networks.empty() && test_->networks.has(values[row])));
    }
  }
  if (test_->periods.empty()) return;
  for (const Row row : rows) {
    const std::optional<Instant> time = operand_.timeOf(values[row]);
    const auto holdsTime = [&](const Bucket& period) { return time >= period.start && time < period.end; };
    if (std::any_of(test_->periods.begin(), test_->periods.end(), holdsTime)) truths[row] = Truth::kTrue;
  }
}

void Predicate::evaluateOrder(const Column& values, Rows rows, PerRow<Truth>& truths) {
  const Test::Kind kind = test_->kind;
  if (numbers_) {
    parseNumbers(values, rows, operand_.decimalMark, *numbers_);
    const auto [first, last] = ranges_.front();
    for (const Row row : rows) {
      const bool isInOrder = inOrder(kind, numbers_->values[row], first, last);
      const bool holds = (numbers_->kinds[row] == Numbers::Kind::kNumber) & isInOrder;
      truths[row] = numbers_->kinds[row] == Numbers::Kind::kBad ? Truth::kBadNumber : truthOf(holds);
    }
    return;
  }
  for (const Row row : rows) {
    if (isMissing(values[row])) {
      truths[row] = Truth::kFalse;
    } else if (const std::optional<Instant> bound = test_->instant) {
      const std::optional<Instant> time = operand_.timeOf(values[row]);
      truths[row] = time ? truthOf(inOrder(kind, *time, *bound, *bound)) : Truth::kBadTime;
    } else {
      truths[row] = truthOf(inOrder<std::string_view>(kind, values[row], test_->text, test_->text));
    }
  }
}

}  // namespace logmill

#include "query/filter.h"

#include "base/text.h"

namespace logmill {
namespace {

void keepUnlessFalse(const RowStates& states, const PerRow<Truth>& truths) {
  constexpr std::array kVerdictOf = {Verdict::kFiltered, Verdict::kBadNumber, Verdict::kBadTime, Verdict::kUsed};
  states.rows.narrow([&](Row row) {
    const Verdict verdict = kVerdictOf[static_cast<std::size_t>(truths[row])];
    const bool kept = truths[row] != Truth::kFalse;
    states.verdicts[row] = std::min(kept ? states.verdicts[row] : verdict, verdict);
    return kept;
  });
}

}  // namespace

Filter::Filter(const Query& query, Evaluator& evaluator) : query_(query) {
  for (const Expression& expression : query.required) required_.push_back(evaluator.bind(expression, true));
  if (query.since || query.until) times_ = evaluator.bindTimes(query.timeField);
  for (const Condition& condition : query.where) {
    where_.emplace_back(condition, [&](const Expression& subject) { return evaluator.bind(subject); });
  }
}

void Filter::apply(const RowStates& states) {
  for (const Operand& operand : required_) {
    const Column& values = operand.values();
    states.rows.narrow([&](Row row) {
      if (!isMissing(trim(values[row]))) return true;
      states.drop(row, isNotANumber(values[row]) ? Verdict::kBadNumber : Verdict::kBlankField);
      return isNotANumber(values[row]);
    });
  }
  if (times_) applyTimeRange(states);
  PerRow<Truth> truths;
  for (Predicate& predicate : where_) {
    predicate.evaluate(states.rows, truths);
    keepUnlessFalse(states, truths);
  }
}

void Filter::applyTimeRange(const RowStates& states) {
  const Instant since = query_.since.value_or(INT64_MIN);
  const Instant until = query_.until.value_or(INT64_MAX);
  const PerRow<Instant>& times = times_();
  PerRow<Truth> truths;
  for (const Row row : states.rows) {
    truths[row] = times[row] >= since && times[row] < until ? Truth::kTrue : Truth::kFalse;
    if (times[row] == Evaluator::kNoTime) truths[row] = Truth::kBadTime;
  }
  keepUnlessFalse(states, truths);
}

}  // namespace logmill

#include "exec/filter.h"

#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "base/counters.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// The first byte is tested first, since it nearly always shows that the text is not blank.
bool isBlankValue(std::string_view text) {
  return (text.empty() || text[0] <= '-' || text[0] == '\\') && isMissing(trim(text));
}

// A record with no time is bad here, whereas in a comparison it would simply not match.
Node& bindTimeRange(const FilterStage& options, Binder& binder) {
  const Decimal since = secondsOf(options.since.value_or(INT64_MIN));
  const Decimal until = secondsOf(options.until.value_or(INT64_MAX));
  return binder.addCondition(/*canFail=*/true, [&time = binder.bindRecordTime(), since, until,
                                                earlier = options.earlier](Rows rows, Column& out, Arena&) {
    const Column& times = time.values(rows);
    for (const Row row : rows) {
      out.tags[row] = times.tags[row] == Tag::kTime ? tagOf(times.numbers[row] >= since && times.numbers[row] < until)
                                                    : Tag::kBadTime;
    }
    for (const Row row : earlier ? rows : Rows()) {
      if (out.tags[row] == Tag::kFalse) out.tags[row] = tagOf(earlier->holds(instantOf(times.numbers[row])));
    }
  });
}

}  // namespace

const Column& valuesOrDrop(Node& node, RowStates& states) {
  const Column& values = node.values(states.rows);
  if (!node.traits().canFail) return values;
  for (const Row row : states.rows) {
    if (isBad(values.tags[row])) [[unlikely]]
      states.drop(row, reasonOf(values.tags[row]));
  }
  return values;
}

Filter::Filter(const FilterStage& options, Binder& binder) : binder_(binder) {
  for (const Expression& expression : options.required) required_.push_back(&binder.bindAsLogged(expression));
  if (options.since || options.until) conditions_.push_back(&bindTimeRange(options, binder));
  for (const Expression& condition : options.where) addSteps(condition);
  for (const Expression& expression : options.requiredOfKept)
    requiredOfKept_.push_back(&binder.bindAsLogged(expression));
}

void Filter::addSteps(const Expression& condition) {
  if (condition.kind != Expression::Kind::kAll) return conditions_.push_back(&binder_.bind(condition));
  for (const Expression& part : condition.arguments) addSteps(part);
}

void Filter::require(std::span<Node* const> nodes, RowStates& states) {
  for (Node* node : nodes) {
    const Column& values = valuesOrDrop(*node, states);
    states.rows.narrow([&](Row row) {
      const bool isBlank =
          values.tags[row] == Tag::kMissing || (values.tags[row] == Tag::kText && isBlankValue(values.texts[row]));
      if (isBlank) {
        states.drop(row, Verdict::kBlankField);
        binder_.note({row, Verdict::kBlankField, node, ""});
      }
      return !isBlank;
    });
  }
}

void Filter::apply(RowStates& states) {
  states.nextStep();
  require(required_, states);
  states.nextStep();
  for (Node* condition : conditions_) {
    const Column& answers = valuesOrDrop(*condition, states);
    const std::size_t before = states.rows.size();
    states.rows.narrow([&](Row row) {
      const bool isKept = answers.tags[row] != Tag::kFalse;
      states.verdicts[row] = isKept ? states.verdicts[row] : Verdict::kFiltered;
      return isKept;
    });
    states.filteredByStep[states.step] += static_cast<std::uint16_t>(before - states.rows.size());
    states.nextStep();
  }
  require(requiredOfKept_, states);
}

}  // namespace logmill

#include "engine/row_tests.h"

#include "engine/cells.h"

namespace logmill {

RowTests::RowTests(const Shape& shape, const Ranking& ranking) : shape_(shape), times_(shape.zone) {
  const auto binder = [this](const Expression& subject) { return bind(subject); };
  for (const Condition& condition : ranking.having) having_.emplace_back(condition, binder);
  for (const Condition& condition : ranking.failIf) failIf_.emplace_back(condition, binder);
}

Operand RowTests::bind(const Expression& subject) {
  const auto texts = [this, column = std::stoul(subject.field), &out = columns_.emplace_back()]() -> const Column& {
    std::vector<std::string_view> keys(shape_.keys.size());
    std::string room;
    for (std::size_t i = 0; i < groups_->size; ++i) {
      splitKey(groups_->keys[i], keys);
      const Cell cell =
          column < keys.size()
              ? keyCell(keys[column], shape_.keys[column].type, shape_.zone, room)
              : aggregateCell(values_[i * shape_.aggregates.size() + column - keys.size()], shape_.zone, room);
      out[i] = scratch_.copy(cell.text);
    }
    return out;
  };
  return {
      .values = texts, .secondsExponent = 0, .timeOf = [this](std::string_view text) { return times_.parse(text); }};
}

std::size_t RowTests::apply(const Groups& groups, std::span<const Value> values, Selection& kept) {
  groups_ = &groups;
  values_ = values;
  scratch_.clear();
  PerRow<Truth> truths;
  kept.selectAll(groups.size);
  for (Predicate& predicate : having_) {
    predicate.evaluate(kept, truths);
    kept.narrow([&](Row row) { return truths[row] == Truth::kTrue; });
  }
  Selection unmatched = kept;
  for (Predicate& predicate : failIf_) {
    predicate.evaluate(unmatched, truths);
    unmatched.narrow([&](Row row) { return truths[row] != Truth::kTrue; });
  }
  return kept.size() - unmatched.size();
}

}  // namespace logmill

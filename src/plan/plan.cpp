#include "plan/plan.h"

#include <utility>

namespace logmill {
namespace {

bool givesRows(const Stage& stage) {
  return std::holds_alternative<ScoreStage>(stage) || std::holds_alternative<FillStage>(stage) ||
         std::holds_alternative<WindowStage>(stage) || std::holds_alternative<PivotStage>(stage) ||
         std::holds_alternative<SortStage>(stage);
}

}  // namespace

void AggregateStage::addKey(Key key) {
  keys.push_back(std::move(key.expression));
  schema.keys.push_back(std::move(key.column));
}

void AggregateStage::addBucketKey(Span every) {
  keys.insert(keys.begin(), Expression::ofRecordTime());
  schema.keys.insert(schema.keys.begin(), {"time", "time", KeyType::kBucket});
  schema.every = every;
}

std::size_t SessionStage::slotCount() const {
  if (uses(VisitField::kExit)) return kLastPage + 1;
  return uses(VisitField::kEntry) || !carried.empty() ? kFirstPage + 1 : kLastTime + 1;
}

// An earlier fragment can at most belong to a visit that began before the range, and that visit is left out anyway.
std::optional<Instant> SessionStage::lookback() const {
  if (!gap || uses(VisitField::kNew)) return std::nullopt;
  return 2 * std::max(*gap, kMicrosPerSecond);
}

bool SortStage::sortsGroupsByTotals() const {
  return hasPerKeys() && std::ranges::any_of(orderBy, [](const SortColumn& column) { return !column.key(); });
}

std::vector<const Expression*> SortStage::expressions(const ResultSchema& schema) const {
  std::vector<const Expression*> all;
  all.reserve(schema.values.size());
  for (const ValueColumn& value : schema.values) all.push_back(&value.expression);
  for (const SortColumn& column : orderBy) all.push_back(&column.by);
  for (const Expression& condition : having) all.push_back(&condition);
  for (const Expression& condition : failIf) all.push_back(&condition);
  return all;
}

bool SortStage::uses(const ResultSchema& schema, std::initializer_list<RowFunction> functions) const {
  return std::ranges::any_of(expressions(schema),
                             [functions](const Expression* each) { return usesRowFunction(*each, functions); });
}

Stages upToAggregate(Stages stages) {
  std::size_t count = 0;
  while (count < stages.size() && !std::holds_alternative<AggregateStage>(stages[count++])) continue;
  return stages.first(count);
}

Stages Plan::arrayStages() const { return {stages.data(), seriesStages().data()}; }

Stages Plan::seriesStages() const {
  const std::size_t count = find<SeriesStage>() != nullptr ? 2 : 0;
  return {consumingStages().data() - count, count};
}

Stages Plan::consumingStages() const {
  Stages rest = recordStages();
  while (findStage<FilterStage>(rest.subspan(1)) != nullptr) rest = rest.subspan(1);
  return rest;
}

Stages Plan::groupStages() const {
  const Stages later = Stages(stages).subspan(recordStages().size());
  return {later.begin(), std::ranges::find_if(later, givesRows)};
}

Stages Plan::rowStages() const { return Stages(stages).subspan(recordStages().size() + groupStages().size()); }

const ResultSchema& Plan::schema() const {
  const auto* const regrouping = findStage<AggregateStage>(groupStages());
  return regrouping != nullptr ? regrouping->schema : storedSchema();
}

void Plan::setPeriod(const Period& period) {
  FilterStage* lastFilter = nullptr;
  for (Stage& stage : stages) {
    if (auto* const filter = std::get_if<FilterStage>(&stage)) lastFilter = filter;
    if (auto* const aggregate = std::get_if<AggregateStage>(&stage)) aggregate->schema.period = period;
  }
  if (lastFilter == nullptr) return;
  lastFilter->since = period.since;
  lastFilter->until = period.until;
  if (find<AggregateStage>() != nullptr) lastFilter->earlier = schema().earlierWindow();
}

}  // namespace logmill

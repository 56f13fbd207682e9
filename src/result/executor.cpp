#include "result/executor.h"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <variant>

#include "aggregate/resource_budget.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/fill.h"
#include "result/rows.h"
#include "result/session.h"
#include "result/stages.h"
#include "result/window.h"

namespace logmill {
namespace {

const Partitioning* partitionsOf(const Stage& stage) {
  if (const auto* const window = std::get_if<WindowStage>(&stage)) return &window->partitions;
  if (const auto* const pivot = std::get_if<PivotStage>(&stage)) return &pivot->partitions;
  return nullptr;
}

// Where any text could be a value of the pivot's key, a column that no record has may be a typing mistake.
void noteAbsentColumns(const SortStage& sort, const ResultSchema& schema, const PivotColumns& columns,
                       ResultStats& stats) {
  const KeyColumn& key = schema.keys[sort.pivot.value()];
  for (const Expression* expression : sort.expressions(schema)) {
    expression->forEach([&](const Expression& part) {
      if (part.kind != Expression::Kind::kCell || key.mayHaveValue(part.name) ||
          columns.columnTitled(part.name) < columns.parts().size())
        return;
      stats.notes.insert(
          concat("no record has ", quote(part.name), " as its ", printable(key.title), ", so that column is empty"));
    });
  }
}

}  // namespace

std::unique_ptr<Aggregation> runGroupStages(const Plan& plan, Aggregation& stored, ResultStats& stats) {
  std::unique_ptr<Aggregation> regrouped;
  for (const Stage& stage : plan.groupStages()) {
    Aggregation& groups = regrouped ? *regrouped : stored;
    // The Filter and Aggregate stages among these run inside the Session stage, on each batch of its visits.
    if (std::holds_alternative<SessionStage>(stage)) {
      GroupedVisits visits = std::move(groupVisits(groups, {&plan, 1})[0]);
      groups.release();
      stats.pageViews = visits.pageViews;
      regrouped = std::move(visits.groups);
    } else if (std::holds_alternative<ClusterStage>(stage)) {
      if (std::unique_ptr<Aggregation> merged = clusterPatterns(groups, plan.schema())) regrouped = std::move(merged);
    } else if (!std::holds_alternative<FilterStage>(stage) && !std::holds_alternative<AggregateStage>(stage)) {
      throw std::logic_error("a stage for records or rows stands among the stages for groups");
    }
  }
  return regrouped;
}

// Each stage wraps the rows of the one before it in another RowSource. No row is made until the Sort stage asks, so a
// stage may still add empty groups while it is being set up.
void runRowStages(Stages stages, const ResultSchema& schema, Aggregation& groups, RowWriter& writer, ResultStats& stats,
                  const RowSelection& selection) {
  const auto& sort = std::get<SortStage>(stages.back());
  const bool alertsOnEmpty = failsWhenEmpty(sort, schema);
  const auto fillBuckets = [&](Aggregation& filled) {
    const bool isWhole = selection.buckets.start == INT64_MIN && selection.buckets.end == INT64_MAX;
    stats.leftOutEmptyBuckets |= !addEmptyBuckets(filled, schema, selection.buckets.end, isWhole && alertsOnEmpty);
  };

  // The totals come first, since finalizing frees the values from which `distinct` and percentiles are totalled.
  std::map<const Partitioning*, std::unique_ptr<Aggregation>> totals;
  for (const Stage& stage : stages) {
    const Partitioning* const partitions = partitionsOf(stage);
    if (partitions != nullptr && partitions->totals) totals[partitions] = totalsOf(groups, schema, *partitions);
  }
  groups.finalize();
  if (!schema.every && schema.hasOnlyFixedKeys()) groups.touch(keyOfNoRecord(schema));

  // An aggregation leaves a third of its memory to its reader. Two sorters share that, since one may be drained while
  // the next is filled.
  const bool sortsTwice = std::ranges::any_of(stages, partitionsOf) || findStage<ScoreStage>(stages) != nullptr;
  const ResourceBudget budget = groups.budget().share(sortsTwice ? 6 : 3);
  std::optional<PivotColumns> columns;
  std::optional<ResultHeader::Bars> bars;
  RowSource rows = selection.keepsGroups ? keptRowsOf(groups, schema) : rowsOf(groups, schema);
  for (const Stage& stage : stages.first(stages.size() - 1)) {
    if (std::holds_alternative<ScoreStage>(stage)) {
      rows = scoredRows(groups, schema, budget, stats.notes);
      bars = ResultHeader::Bars::kOfPercentages;
    } else if (const auto* const fill = std::get_if<FillStage>(&stage)) {
      fill->axis == FillStage::Axis::kTime ? fillBuckets(groups) : addEmptyEdges(groups, schema);
    } else if (const auto* const window = std::get_if<WindowStage>(&stage)) {
      rows = windowed(*window, {std::move(rows), schema, totals[&window->partitions].get(), budget});
    } else if (const auto* const pivot = std::get_if<PivotStage>(&stage)) {
      Aggregation& rowTotals = *totals.at(&pivot->partitions);
      if (pivot->fillsBuckets) fillBuckets(rowTotals);
      columns.emplace(groups, schema, pivot->key);
      if (pivot->fillsCells) addEmptyCells(groups, rowTotals, schema, pivot->key, *columns);
      rows = pivoted(*pivot, {std::move(rows), schema, &rowTotals, budget}, *columns);
    } else {
      throw std::logic_error("a stage for records or groups stands among the stages for rows");
    }
  }

  if (columns) noteAbsentColumns(sort, schema, *columns, stats);
  if (stats.leftOutEmptyBuckets && alertsOnEmpty) {
    failUsage(concat("--fail-if would match an empty time bucket, but cannot judge them all, as there are over ",
                     withThousands(kMostEmptyBuckets), "; give a larger --every, or a shorter time range"));
  }
  writeSorted({schema, sort, std::move(rows), columns ? &*columns : nullptr, bars, selection, budget}, writer, stats);
}

void finishResult(const Plan& plan, Aggregation& stored, RowWriter& writer, ResultStats& stats,
                  const RowSelection& selection) {
  const std::unique_ptr<Aggregation> regrouped = runGroupStages(plan, stored, stats);
  runRowStages(plan.rowStages(), plan.schema(), regrouped ? *regrouped : stored, writer, stats, selection);
}

}  // namespace logmill

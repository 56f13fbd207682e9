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
#include "result/cluster.h"
#include "result/fill.h"
#include "result/pivot.h"
#include "result/rows.h"
#include "result/score.h"
#include "result/session.h"
#include "result/sort.h"
#include "result/window.h"

namespace logmill {
namespace {

const Partitioning* partitionsOf(const Stage& stage) {
  if (const auto* const window = std::get_if<WindowStage>(&stage)) return &window->partitions;
  if (const auto* const pivot = std::get_if<PivotStage>(&stage)) return &pivot->partitions;
  return nullptr;
}

// Each stage wraps the rows of the one before it in another RowSource. No row is made until the Sort stage asks, so a
// stage may still add empty groups while it is being set up.
class RowExecutor {
 public:
  RowExecutor(const ResultSchema& schema, Aggregation& groups, RowWriter& writer, ResultStats& stats,
              const RowSelection& selection)
      : schema_(schema), groups_(groups), writer_(writer), stats_(stats), selection_(selection) {}

  void run(Stages stages) {
    alertsOnEmpty_ = failsWhenEmpty(std::get<SortStage>(stages.back()), schema_);
    // The totals come first, since finalizing frees the values from which `distinct` and percentiles are totalled.
    for (const Stage& stage : stages) {
      const Partitioning* const partitions = partitionsOf(stage);
      if (partitions != nullptr && partitions->totals) totals_[partitions] = totalsOf(groups_, schema_, *partitions);
    }
    groups_.finalize();
    if (!schema_.every && schema_.hasOnlyFixedKeys()) groups_.touch(keyOfNoRecord(schema_));

    // An aggregation leaves a third of its memory to its reader. Two sorters share that, since one may be drained while
    // the next is filled.
    const bool sortsTwice = std::ranges::any_of(stages, partitionsOf) || findStage<ScoreStage>(stages) != nullptr;
    budget_ = groups_.budget().share(sortsTwice ? 6 : 3);
    rows_ = selection_.keepsGroups ? keptRowsOf(groups_, schema_) : rowsOf(groups_, schema_);
    for (const Stage& stage : stages) std::visit([this](const auto& each) { apply(each); }, stage);
  }

 private:
  template <typename Other>
  void apply(const Other& /*stage*/) {
    throw std::logic_error("a stage for records or groups stands among the stages for rows");
  }

  void apply(const ScoreStage& /*stage*/) {
    rows_ = scoredRows(groups_, schema_, budget_, stats_.notes);
    bars_ = ResultHeader::Bars::kOfPercentages;
  }

  void apply(const FillStage& stage) {
    stage.axis == FillStage::Axis::kTime ? fillBuckets(groups_) : addEmptyEdges(groups_, schema_);
  }

  void apply(const WindowStage& stage) { rows_ = windowed(stage, inputFor(stage.partitions)); }

  void apply(const PivotStage& stage) {
    Aggregation& totals = *totals_.at(&stage.partitions);
    if (stage.fillsBuckets) fillBuckets(totals);
    const PivotColumns& columns = columns_.emplace(groups_, schema_, stage.key);
    if (stage.fillsCells) addEmptyCells(groups_, totals, schema_, stage.key, columns);
    rows_ = pivoted(stage, inputFor(stage.partitions), columns);
  }

  void apply(const SortStage& stage) {
    const PivotColumns* const columns = columns_ ? &*columns_ : nullptr;
    if (columns != nullptr) noteAbsentColumns(stage, *columns);
    if (stats_.leftOutEmptyBuckets && alertsOnEmpty_) {
      failUsage(concat("--fail-if would match an empty bucket, and cannot judge them all, as there are over ",
                       withThousands(kMostEmptyBuckets), "; give a larger --every, or a shorter time range"));
    }
    writeSorted({schema_, stage, std::move(rows_), columns, bars_, selection_, budget_}, writer_, stats_);
  }

  PartitionInput inputFor(const Partitioning& partitions) {
    return {std::move(rows_), schema_, totals_[&partitions].get(), budget_};
  }

  void fillBuckets(Aggregation& groups) {
    const bool isWhole = selection_.buckets.start == INT64_MIN && selection_.buckets.end == INT64_MAX;
    stats_.leftOutEmptyBuckets |= !addEmptyBuckets(groups, schema_, selection_.buckets.end, isWhole && alertsOnEmpty_);
  }

  // Where any text could be a value of the pivot's key, a column that no record has may be a typing mistake.
  void noteAbsentColumns(const SortStage& stage, const PivotColumns& columns) {
    const KeyColumn& key = schema_.keys[stage.pivot.value()];
    for (const Expression* expression : stage.expressions(schema_)) {
      expression->forEach([&](const Expression& part) {
        if (part.kind != Expression::Kind::kCell || key.mayHaveValue(part.name) ||
            columns.columnTitled(part.name) < columns.parts().size())
          return;
        stats_.notes.insert(
            concat("no record has ", quote(part.name), " as its ", printable(key.title), ", so that column is empty"));
      });
    }
  }

  const ResultSchema& schema_;
  Aggregation& groups_;
  RowWriter& writer_;
  ResultStats& stats_;
  const RowSelection& selection_;
  ResourceBudget budget_;
  bool alertsOnEmpty_ = false;
  std::map<const Partitioning*, std::unique_ptr<Aggregation>> totals_;
  std::optional<PivotColumns> columns_;
  std::optional<ResultHeader::Bars> bars_;
  RowSource rows_;
};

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

void runRowStages(Stages stages, const ResultSchema& schema, Aggregation& groups, RowWriter& writer, ResultStats& stats,
                  const RowSelection& selection) {
  RowExecutor(schema, groups, writer, stats, selection).run(stages);
}

void finishResult(const Plan& plan, Aggregation& stored, RowWriter& writer, ResultStats& stats,
                  const RowSelection& selection) {
  const std::unique_ptr<Aggregation> regrouped = runGroupStages(plan, stored, stats);
  runRowStages(plan.rowStages(), plan.schema(), regrouped ? *regrouped : stored, writer, stats, selection);
}

}  // namespace logmill

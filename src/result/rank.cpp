// Puts together the steps that a result needs. Most need only the first and the last:
//
//     groups -> visits -> patterns -> with their wholes (share) -> by series (running, change) -> side by side (pivot)
//     -> Ranker
//
// For `explain`, the contrast takes the place of all steps between the patterns and the Ranker.
#include "result/rank.h"

#include <array>
#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "aggregate/resource_budget.h"
#include "base/bytes.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "plan/expression.h"
#include "result/contrast.h"
#include "result/course.h"
#include "result/gaps.h"
#include "result/neighbours.h"
#include "result/overview.h"
#include "result/patterns.h"
#include "result/pivot.h"
#include "result/pivot_columns.h"
#include "result/ranker.h"
#include "result/rows.h"
#include "result/visits.h"
#include "value/column.h"

namespace logmill {
namespace {

// Sorters get the third of the memory that an aggregation leaves to its visitor.
constexpr std::size_t kSorterShare = 3;

// Passes on only the last rows that it is given.
class NewestRows final : public RowWriter {
 public:
  NewestRows(RowWriter& writer, std::uint64_t count) : writer_(writer), count_(count) {}

  void begin(const ResultHeader& header) override { header_ = header; }

  void row(std::span<const Value> cells) override {
    std::string& bytes = rows_.emplace_back();
    for (const Value& cell : cells) appendValue(bytes, cell);
    if (rows_.size() <= count_) return;
    rows_.pop_front();
    ++header_.earlierRows;
  }

  void end(std::uint64_t /*rowsNotShown*/) override {
    writer_.begin(header_);
    for (const std::string& bytes : rows_) {
      std::vector<Value> cells;
      for (ByteReader reader(bytes); !reader.done();) cells.push_back(readValue(reader));
      writer_.row(cells);
    }
    writer_.end(0);
  }

 private:
  RowWriter& writer_;
  std::uint64_t count_;
  ResultHeader header_;
  std::deque<std::string> rows_;
};

// Where any text could be a value, one that is absent could as well be a slip.
void noteAbsentColumns(std::span<const Expression* const> expressions, const KeyColumn& key,
                       const PivotColumns& columns, ResultStats& outcome) {
  for (const Expression* expression : expressions) {
    expression->forEach([&](const Expression& part) {
      if (part.kind != Expression::Kind::kCell || mayBeValue(key, part.name) ||
          columns.placeOf(part.name) < columns.parts().size())
        return;
      outcome.notes.insert(
          concat("no record has ", quote(part.name), " as its ", printable(key.title), ", so that column is empty"));
    });
  }
}

void rankAsAsked(Aggregation& groups, const ResultSchema& schema, const Ranking& ranking, RowWriter& writer,
                 ResultStats& outcome, const View& view) {
  const std::vector<const Expression*> all = expressionsOf(schema, ranking);
  const bool hasShares = anyUses(all, {RowFunction::kShare});
  const bool hasSeries = anyUses(all, {RowFunction::kRunning, RowFunction::kChange});
  std::vector<const Expression*> sorting;
  for (const SortColumn& column : ranking.sort) {
    if (!column.key()) sorting.push_back(ranking.pivot ? &schema.values.front().expression : &column.by);
  }
  const bool ranksWholes = ranking.hasPerKeys() && !sorting.empty();

  const auto wholesIf = [&](bool isNeeded, std::span<const std::size_t> keys,
                            std::span<const Expression* const> needed) {
    return isNeeded ? totalsOf(groups, schema, keys, needed) : nullptr;
  };
  const std::unique_ptr<Aggregation> ofShares = wholesIf(hasShares, ranking.shareKeys, all);
  const std::unique_ptr<Aggregation> ofPivot = wholesIf(ranking.pivot.has_value(), ranking.keyOrder, all);
  const std::unique_ptr<Aggregation> ofGroups = wholesIf(ranksWholes, ranking.groupKeys, ranking.pivot ? all : sorting);
  groups.finalize();

  Aggregation& printed = ofPivot ? *ofPivot : groups;

  if (schema.keys.empty()) groups.touch("");
  // A running total or a change needs the same buckets whatever the order of the rows.
  if (ranking.isTimeSeries() || (hasSeries && ranking.keyOrder == std::vector<std::size_t>{0})) {
    outcome.leftOutEmptyBuckets |= !addEmptyBuckets(printed, schema, view.buckets.end);
    if (ofGroups && ranking.groupKeys.front() == 0) addEmptyBuckets(*ofGroups, schema, view.buckets.end);
  }
  if (view.screenWidth > 0 && schema.keys.size() == 1 && schema.keys[0].edgeWidth && !ranking.pivot && !ranking.top &&
      ranking.failIf.empty())
    addEmptyEdges(groups, schema);

  const std::optional<PivotColumns> columns =
      ranking.pivot ? std::optional(PivotColumns(groups, schema, *ranking.pivot)) : std::nullopt;
  if (columns && (hasSeries || hasShares)) addEmptyCells(groups, *ofPivot, schema, ranking.pivot.value_or(0), *columns);

  if (columns) noteAbsentColumns(all, schema.keys[ranking.pivot.value_or(0)], *columns, outcome);

  // One sorter is drained while the next is filled.
  const bool sortsTwice = hasShares || hasSeries || columns || ranksWholes;
  const ResourceBudget space = groups.budget().share(sortsTwice ? 2 * kSorterShare : kSorterShare);
  RowSource rows = view.keepsGroups ? keptRowsOf(groups, schema) : rowsOf(groups, schema);
  if (ofShares) rows = withWholes(std::move(rows), rowsOf(*ofShares, schema), schema, ranking.shareKeys, space);
  if (hasSeries) rows = inSeriesOrder(std::move(rows), schema, space);
  if (columns) rows = pivoted(std::move(rows), rowsOf(*ofPivot, schema), schema, ranking, *columns, space);

  const bool keepsNewest = view.mostRows && ranking.inTimeOrder && !ranking.reverse;
  NewestRows newest(writer, view.mostRows.value_or(0));
  writeRanked({.schema = schema,
               .ranking = ranking,
               .rows = std::move(rows),
               .wholeGroups = ofGroups ? rowsOf(*ofGroups, schema) : RowSource(),
               .columns = columns ? &*columns : nullptr,
               .buckets = view.buckets,
               .mostRows = keepsNewest ? std::nullopt : view.mostRows,
               .showsShares = !hasShares,
               .budget = space},
              keepsNewest ? newest : writer, outcome);
}

void rankContrast(Aggregation& groups, const ResultSchema& schema, const Ranking& ranking, RowWriter& writer,
                  ResultStats& outcome, const View& view) {
  groups.finalize();
  const ResourceBudget space = groups.budget().share(2 * kSorterShare);
  writeRanked({.schema = schema,
               .ranking = ranking,
               .rows = tellingValues(groups, schema, space, outcome.notes),
               .mostRows = view.mostRows,
               .budget = space},
              writer, outcome);
  if (view.isTable && outcome.keptRows == 0 && outcome.notes.empty())
    outcome.notes.insert(
        "nothing stands out; --by names further fields to try, such as one that only later lines have");
}

void rankSideBySide(Aggregation& groups, const ResultSchema& schema, Ranking ranking, RowWriter& writer,
                    ResultStats& outcome, const View& view) {
  const std::unique_ptr<Aggregation> folded = foldedToFit(groups, schema, view.screenWidth);
  ranking.pivot = 1;
  ranking.keyOrder = {0};
  rankAsAsked(folded ? *folded : groups, schema, ranking, writer, outcome, view);
}

}  // namespace

void rank(Aggregation& aggregation, const ResultSchema& schema, const Ranking& ranking, RowWriter& writer,
          ResultStats& outcome, const View& view) {
  if (schema.visits) {
    const GroupedVisits visits = std::move(groupVisits(aggregation, std::array{&schema})[0]);
    aggregation.release();
    outcome.pageViews = visits.pageViews;
    return rank(*visits.groups, visits.schema, ranking, writer, outcome, view);
  }
  const std::unique_ptr<Aggregation> merged = schema.hasPatterns() ? withPatterns(aggregation, schema) : nullptr;
  Aggregation& groups = merged ? *merged : aggregation;
  if (schema.isContrast()) return rankContrast(groups, schema, ranking, writer, outcome, view);
  if (view.screenWidth > 0 && isSeriesOfOneKey(schema, ranking))
    return rankSideBySide(groups, schema, ranking, writer, outcome, view);
  if (!view.isTable || !CourseWriter::suits(schema, ranking))
    return rankAsAsked(groups, schema, ranking, writer, outcome, view);
  CourseWriter course(groups, schema, view.screenWidth, writer);
  rankAsAsked(groups, course.schema(), ranking, course, outcome, view);
}

}  // namespace logmill

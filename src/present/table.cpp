#include "present/table.h"

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "plan/result_schema.h"
#include "present/pattern_table.h"
#include "present/series_columns.h"
#include "query/planner.h"
#include "value/column.h"

namespace logmill {
namespace {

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

bool isHistogram(const ResultSchema& schema, const SortStage& sort) {
  return sort.keyOrder.size() == 1 && schema.keys[sort.keyOrder[0]].edgeWidth;
}

}  // namespace

// A chart is shown with all its rows, since its outline is the point of it.
Viewport viewportOfTerminal(const Plan& plan, std::size_t width) {
  constexpr std::uint64_t kRowsOnTerminal = 25;
  const SortStage& sort = plan.sort();
  const bool isWhole = sort.top || sort.isTimeSeries() || isSeriesOfOneKey(plan.schema(), sort) ||
                       (isHistogram(plan.schema(), sort) && sort.orderBy.empty());
  return {isWhole ? std::nullopt : std::optional(kRowsOnTerminal), width};
}

void presentTable(const Plan& plan, Aggregation& stored, RowWriter& writer, ResultStats& stats,
                  const Viewport& viewport) {
  std::unique_ptr<Aggregation> regrouped = runGroupStages(plan, stored, stats);
  const auto groups = [&]() -> Aggregation& { return regrouped ? *regrouped : stored; };
  const ResultSchema& schema = plan.schema();
  const SortStage& sort = plan.sort();
  std::vector<Stage> stages(plan.rowStages().begin(), plan.rowStages().end());

  if (viewport.width > 0 && isSeriesOfOneKey(schema, sort)) {
    if (std::unique_ptr<Aggregation> fewer = mergedToFit(groups(), schema, viewport.width))
      regrouped = std::move(fewer);
    SortStage sideBySide = sort;
    sideBySide.pivot = 1;
    sideBySide.keyOrder = {0};
    stages = stagesEndingIn(std::move(sideBySide), schema);
  }
  if (viewport.width > 0 && schema.keys.size() == 1 && isHistogram(schema, sort) && !sort.top && sort.failIf.empty())
    stages.insert(stages.begin(), FillStage{FillStage::Axis::kHistogram});

  if (PatternTable::suits(schema, sort)) {
    PatternTable table(groups(), schema, viewport.width, writer);
    runRowStages(stages, table.schema(), groups(), table, stats, {.mostRows = viewport.mostRows});
  } else if (viewport.mostRows && sort.inTimeOrder && !sort.reverse) {
    NewestRows newest(writer, *viewport.mostRows);
    runRowStages(stages, schema, groups(), newest, stats);
  } else {
    runRowStages(stages, schema, groups(), writer, stats, {.mostRows = viewport.mostRows});
  }
  if (plan.find<ScoreStage>() != nullptr && stats.keptRows == 0 && stats.notes.empty())
    stats.notes.insert("nothing stands out; --by names further fields to try, such as one that only later lines have");
}

}  // namespace logmill

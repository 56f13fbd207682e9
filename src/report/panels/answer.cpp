#include "report/panels/answer.h"

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "output/result.h"
#include "query/planner.h"
#include "result/executor.h"
#include "value/calendar.h"
#include "value/column.h"

namespace logmill {
namespace {

constexpr std::size_t kMostRankedByOthers = 100;

class RowKeeper final : public RowWriter {
 public:
  RowKeeper(Panel& panel, std::vector<PanelRow>& rows, Zone zone)
      : panel_(panel), rows_(rows), zone_(std::move(zone)) {}

  void begin(const ResultHeader& header) override {
    if (&rows_ == &panel_.rows) panel_.rankedTotal = header.rankedTotal;
  }

  void row(std::span<const Value> cells) override {
    PanelRow& row = rows_.emplace_back();
    if (cells.size() > panel_.measures.size()) row.key = kept(cells.front());
    for (const Value& cell : cells.last(panel_.measures.size())) row.values.push_back(kept(cell));
  }

 private:
  [[nodiscard]] PanelValue kept(const Value& value) const {
    constexpr std::size_t kLongestKept = 4 * kKiB;
    std::string room;
    return {value.tag, value.number, std::string(textOf(value, zone_, room).substr(0, kLongestKept)),
            value.tag == Tag::kTime ? zone_.wallClock(instantOf(value.number)) : absl::CivilSecond()};
  }

  Panel& panel_;
  std::vector<PanelRow>& rows_;
  Zone zone_;
};

}  // namespace

Panel answered(PanelSpec spec, const ResultSchema& schema, const SortStage& sort, Aggregation& groups) {
  Panel panel{std::move(spec)};
  const auto rankInto = [&](std::vector<PanelRow>& rows, const SortStage& order) {
    RowKeeper keeper(panel, rows, schema.zone);
    ResultStats stats;
    runRowStages(stagesEndingIn(order, schema), schema, groups, keeper, stats, {.keepsGroups = true});
    panel.totalRows = stats.keptRows;
  };
  rankInto(panel.rows, sort);
  // Each other column gets its own top rows, since even a table that is complete now may be cut to fit the page.
  for (std::size_t place = 1; place < panel.measures.size() && !panel.by.empty(); ++place) {
    if (!panel.measures[place].isColumn()) continue;
    SortStage order = sort;
    order.orderBy = {{schema.values[place].expression, /*isDescending=*/true}};
    order.top = kMostRankedByOthers;
    rankInto(panel.rowsByOthers[panel.measures[place].name], order);
  }
  groups.release();
  return panel;
}

}  // namespace logmill

#include "report/panels/panel.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/limits.h"
#include "base/text/text.h"
#include "functions/mask.h"
#include "output/result.h"
#include "query/planner.h"
#include "report/shell_words.h"
#include "result/executor.h"

namespace logmill {
namespace {

template <typename Wanted>
std::optional<std::size_t> indexOfMeasure(const std::vector<Measure>& measures, Wanted wanted,
                                          Wanted Measure::*member) {
  const auto found = std::ranges::find(measures, wanted, member);
  return found == measures.end() ? std::nullopt : std::optional<std::size_t>(found - measures.begin());
}

constexpr std::size_t kMostRankedByOtherMeasure = 100;

class RowKeeper final : public RowWriter {
 public:
  RowKeeper(Panel& panel, std::vector<PanelRow>& rows, Zone zone, bool isByFirstMeasure)
      : panel_(panel), rows_(rows), zone_(std::move(zone)), isByFirstMeasure_(isByFirstMeasure) {}

  void begin(const ResultHeader& header) override {
    if (isByFirstMeasure_) panel_.sortedTotal = header.sortedTotal;
  }

  void row(std::span<const Value> cells) override {
    PanelRow& row = rows_.emplace_back();
    if (cells.size() > panel_.measures.size()) row.key = kept(cells.front());
    if (cells.size() > panel_.measures.size() + 1) row.level = cells[1].text;
    for (const Value& cell : cells.last(panel_.measures.size())) row.values.push_back(kept(cell));
  }

 private:
  [[nodiscard]] PanelValue kept(const Value& value) const {
    constexpr std::size_t kLongestKept = 4 * kKiB;
    std::string buffer;
    return {value.tag, value.number, std::string(textOf(value, zone_, buffer).substr(0, kLongestKept)),
            value.tag == Tag::kTime ? zone_.wallClock(instantOf(value.number)) : absl::CivilSecond()};
  }

  Panel& panel_;
  std::vector<PanelRow>& rows_;
  Zone zone_;
  bool isByFirstMeasure_;
};

}  // namespace

std::optional<std::size_t> PanelSpec::column(std::string_view name) const {
  return indexOfMeasure(measures, name, &Measure::name);
}

std::optional<std::size_t> PanelSpec::column(Measure::Role role) const {
  return indexOfMeasure(measures, role, &Measure::role);
}

bool PanelSpec::fitToFields(const HasField& hasField) {
  std::erase_if(measures, [&](const Measure& measure) { return !std::ranges::all_of(measure.needs, hasField); });
  return std::ranges::all_of(needs, hasField);
}

const PanelValue& Panel::total(std::string_view name) const {
  return rows.at(0).values.at(column(name).value_or(SIZE_MAX));
}

bool Panel::fitRowsToFields(const HasField& hasField) {
  for (auto at = std::ssize(measures); at-- > 0;) {
    if (std::ranges::all_of(measures.begin()[at].needs, hasField)) continue;
    rowsByMeasure.erase(measures.begin()[at].name);
    const auto takeOut = [at](PanelRow& row) { row.values.erase(row.values.begin() + at); };
    std::ranges::for_each(rows, takeOut);
    for (auto& [name, ranked] : rowsByMeasure) std::ranges::for_each(ranked, takeOut);
  }
  return fitToFields(hasField);
}

void Panel::cutTo(std::size_t mostRows) {
  if (by.empty()) return;
  rows.resize(std::min(rows.size(), mostRows));
  for (auto& [name, ranked] : rowsByMeasure) ranked.resize(std::min(ranked.size(), mostRows));
}

Panel panelFromGroups(PanelSpec spec, const ResultSchema& schema, const SortStage& sort, Aggregation& groups) {
  Panel panel{std::move(spec)};
  const auto rankInto = [&](std::vector<PanelRow>& rows, const SortStage& order, bool isByFirstMeasure) {
    RowKeeper keeper(panel, rows, schema.zone, isByFirstMeasure);
    ResultStats stats;
    runRowStages(stagesEndingIn(order, schema), schema, groups, keeper, stats, {.keepsGroups = true});
    panel.totalRows = stats.keptRows;
  };
  rankInto(panel.rows, sort, panel.sort.empty());
  // Each other column gets its own top rows, since even a table that is complete now may be cut to fit the page.
  for (std::size_t index = panel.sort.empty() ? 1 : 0; index < panel.measures.size() && !panel.by.empty(); ++index) {
    if (!panel.measures[index].isColumn()) continue;
    SortStage order = sort;
    order.orderBy = {{schema.values[index].expression, /*isDescending=*/true}};
    order.top = kMostRankedByOtherMeasure;
    rankInto(panel.rowsByMeasure[panel.measures[index].name], order, index == 0);
  }
  groups.release();
  return panel;
}

std::string aggregateList(const PanelSpec& panel) {
  std::vector<std::string> aggregates;
  aggregates.reserve(panel.measures.size());
  for (const Measure& measure : panel.measures) aggregates.push_back(concat(measure.aggregate, " as ", measure.name));
  return join(aggregates, ", ");
}

std::string panelCommand(const Panel& panel) {
  std::vector<std::string> words = {"logmill", panel.isOfVisits ? "visits" : "query"};
  const auto add = [&words](std::string_view option, std::string_view value) {
    if (!value.empty()) words.insert(words.end(), {std::string(option), std::string(value)});
  };
  add("--by", panel.by);
  add("--every", panel.every);
  for (const std::string_view condition : panel.where) add("-w", condition);
  PanelSpec shown{.id = panel.id, .measures = panel.measures};
  std::erase_if(shown.measures, [](const Measure& measure) { return measure.role == Measure::Role::kBound; });
  add("--agg", aggregateList(shown));
  add("--sort", panel.sort);
  if (panel.rows.size() < panel.totalRows && !panel.by.empty()) add("--top", std::to_string(panel.rows.size()));
  if (panel.id == "days") words.emplace_back("--reverse");
  return shellWords(words);
}

std::string_view keyExpressionOf(const PanelSpec& panel) { return panel.by.substr(0, panel.by.find(" as ")); }

std::string conditionsOf(const Panel& panel, const PanelRow& row) {
  std::vector<std::string> words = {"-w", conditionFor(keyExpressionOf(panel), row.key.text)};
  if (!row.level.empty()) words.insert(words.end(), {"-w", concat("level?=", row.level)});
  // The records of a narrower pattern, or of the same one with an exception, fit this one too. Few rows hold its
  // longest fixed text, so that is tested first.
  const std::vector<std::string> pieces = absl::StrSplit(row.key.text, std::string(kWildcard));
  const std::string& longest = *std::ranges::max_element(pieces, {}, &std::string::size);
  for (const PanelRow& other : panel.rows) {
    if (other.level == row.level && other.key.text != row.key.text && contains(other.key.text, longest) &&
        fitsPattern(other.key.text, row.key.text))
      words.insert(words.end(), {"-w", concat("not ", conditionFor(keyExpressionOf(panel), other.key.text))});
  }
  return shellWords(words);
}

std::string meansCommand(const Zone& zone) {
  const std::vector<std::string> words = {"logmill",  "query",   "--no-header", "--by", "weekday(c1),hour(c1)",
                                          "--agg",    "avg(c2)", "--sort",      "_key", "--tz",
                                          zone.name()};
  return concat(" | ", shellWords(words));
}

}  // namespace logmill

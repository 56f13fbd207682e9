#include "report/panels/command.h"

#include <string_view>
#include <vector>

#include "base/text/text.h"
#include "report/shell_words.h"

namespace logmill {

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
  std::erase_if(shown.measures, [](const Measure& measure) { return measure.part == Measure::Part::kBound; });
  add("--agg", aggregateList(shown));
  if (panel.rows.size() < panel.totalRows && !panel.by.empty()) add("--top", std::to_string(panel.rows.size()));
  if (panel.id == "days") words.emplace_back("--reverse");
  return shellWords(words);
}

std::string meansCommand(const Zone& zone) {
  const std::vector<std::string> words = {"logmill",  "query",   "--no-header", "--by", "weekday(c1),hour(c1)",
                                          "--agg",    "avg(c2)", "--sort",      "_key", "--tz",
                                          zone.name()};
  return concat(" | ", shellWords(words));
}

}  // namespace logmill

#include "report/panels/panel.h"

#include <algorithm>

namespace logmill {

const PanelValue& Panel::total(std::string_view name) const {
  return rows.at(0).values.at(column(name).value_or(SIZE_MAX));
}

bool Panel::fitAnswerToFields(const HasField& hasField) {
  for (auto at = std::ssize(measures); at-- > 0;) {
    if (std::ranges::all_of(measures.begin()[at].needs, hasField)) continue;
    rowsByOthers.erase(measures.begin()[at].name);
    const auto takeOut = [at](PanelRow& row) { row.values.erase(row.values.begin() + at); };
    std::ranges::for_each(rows, takeOut);
    for (auto& [name, ranked] : rowsByOthers) std::ranges::for_each(ranked, takeOut);
  }
  return fitToFields(hasField);
}

void Panel::cutTo(std::size_t mostRows) {
  if (by.empty()) return;
  rows.resize(std::min(rows.size(), mostRows));
  for (auto& [name, ranked] : rowsByOthers) ranked.resize(std::min(ranked.size(), mostRows));
}

}  // namespace logmill

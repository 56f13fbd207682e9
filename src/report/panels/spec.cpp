#include "report/panels/spec.h"

#include <algorithm>

namespace logmill {
namespace {

template <typename Wanted>
std::optional<std::size_t> placeIn(const std::vector<Measure>& measures, Wanted wanted, Wanted Measure::*member) {
  const auto found = std::ranges::find(measures, wanted, member);
  return found == measures.end() ? std::nullopt : std::optional<std::size_t>(found - measures.begin());
}

}  // namespace

std::optional<std::size_t> PanelSpec::column(std::string_view name) const {
  return placeIn(measures, name, &Measure::name);
}

std::optional<std::size_t> PanelSpec::column(Measure::Part part) const {
  return placeIn(measures, part, &Measure::part);
}

bool PanelSpec::fitToFields(const HasField& hasField) {
  std::erase_if(measures, [&](const Measure& measure) { return !std::ranges::all_of(measure.needs, hasField); });
  return std::ranges::all_of(needs, hasField);
}

}  // namespace logmill

// A panel is one ordinary query, and the words that go with it on the page.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/column.h"

namespace logmill {

// One aggregate of a panel.
struct Measure {
  enum class Part : std::uint8_t {
    kPlain,
    kWarnings,  // A count of warnings, which charts draw as a part of the first measure.
    kErrors,
    kRemark,  // A text that is shown under the key.
    kBound,   // The first or the last time, which is not shown as a column.
  };

  std::string aggregate;
  std::string_view name;  // The name of the output column.
  std::string_view title{};
  Unit unit = Unit::kNone;
  std::vector<std::string_view> needs{};  // The measure is left out if the log lacks one of these fields.
  Part part = Part::kPlain;

  [[nodiscard]] bool isColumn() const { return part < Part::kRemark; }
};

struct PanelSpec {
  enum class View : std::uint8_t { kTable, kFigures, kTimeline, kHeatMap };
  using HasField = std::function<bool(std::string_view)>;

  std::string_view id;
  View view = View::kTable;
  std::string_view title{};
  std::string note{};
  std::string_view whenEmpty{};
  std::string_view keyTitle{};
  std::vector<std::string_view> needs{};

  bool isOfVisits = false;
  std::string_view by{};
  std::string every{};
  std::vector<std::string> where{};
  std::vector<Measure> measures{};

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> column(Measure::Part part) const;

  // Removes the measures that need a field which the log lacks. Returns false if the panel itself needs such a field.
  bool fitToFields(const HasField& hasField);
};

}  // namespace logmill

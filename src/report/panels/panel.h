// A panel with its answer.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/panels/spec.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// A cell of a result that owns its text.
struct PanelValue {
  Tag tag = Tag::kMissing;
  Decimal number = 0;
  std::string text{};             // The value as the panel's command prints it.
  absl::CivilSecond wallClock{};  // For a time: its date and time in the report's zone.

  // Returns zero if the value is missing.
  [[nodiscard]] double approximate() const { return toDouble(number); }
};

struct PanelRow {
  PanelValue key;
  std::vector<PanelValue> values;  // One for each measure.
};

struct Panel : PanelSpec {
  std::vector<PanelRow> rows{};  // The top rows by the first measure, or the rows in time order.
  // If the panel has a key: the top rows by each further measure that is a column, under that measure's name.
  std::map<std::string_view, std::vector<PanelRow>> rowsByOthers{};
  std::uint64_t totalRows = 0;
  std::optional<double> rankedTotal{};  // The total of the first measure over all rows, shown or not.
  std::optional<Bucket> period{};       // Set if the rows cover only a part of the log's time.
  std::string finding{};                // A sentence that points out what the rows show.
  std::string command{};

  // Returns the value of the named measure. The panel must have no key, and so only one row.
  [[nodiscard]] const PanelValue& total(std::string_view name) const;

  // Works like fitToFields, and also removes the values of those measures from the rows.
  bool fitAnswerToFields(const HasField& hasField);

  // Keeps at most `mostRows` in `rows` and in each list of `rowsByOthers`. A panel without a key is not cut.
  void cutTo(std::size_t mostRows);
};

}  // namespace logmill

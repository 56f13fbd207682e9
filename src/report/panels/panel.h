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

// A cell of a result, kept.
struct PanelValue {
  Tag tag = Tag::kMissing;
  Decimal number = 0;
  std::string text{};             // as the command prints it
  absl::CivilSecond wallClock{};  // of a time, in the report's zone

  // Zero if it is missing.
  [[nodiscard]] double approximate() const { return toDouble(number); }
};

struct PanelRow {
  PanelValue key;
  std::vector<PanelValue> values;  // one for each measure
};

struct Panel : PanelSpec {
  std::vector<PanelRow> rows{};  // the first by the first measure, or in the order of time
  // Of a panel with a key: the first by each further measure that is a column.
  std::map<std::string_view, std::vector<PanelRow>> rowsByOthers{};
  std::uint64_t totalRows = 0;
  std::optional<double> rankedTotal{};  // the first measure over all rows, shown or not
  std::optional<Bucket> period{};       // if its rows are of only a part of the log's time
  std::string finding{};                // in words
  std::string command{};

  // Of a panel with no key.
  [[nodiscard]] const PanelValue& total(std::string_view name) const;

  // As `fitToFields`, and takes out the values of those measures too.
  bool fitAnswerToFields(const HasField& hasField);

  // Keeps that many of each of its rankings.
  void cutTo(std::size_t mostRows);
};

}  // namespace logmill

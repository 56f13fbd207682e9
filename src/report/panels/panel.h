// A panel is one ordinary query, and the words that go with it on the page.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// One aggregate of a panel.
struct Measure {
  enum class Role : std::uint8_t {
    kPlain,
    kWarnings,  // A count of warnings, which charts draw as a part of the first measure.
    kErrors,    // A count of errors, which charts draw in the same way.
    kRemark,    // A text that is shown under the key.
    kBound,     // The first or the last time, which is not shown as a column.
  };

  std::string aggregate;
  std::string_view name;  // The name of the output column.
  std::string_view title{};
  Unit unit = Unit::kNone;
  std::vector<std::string_view> needs{};  // The measure is left out if the log lacks one of these fields.
  Role role = Role::kPlain;

  [[nodiscard]] bool isColumn() const { return role < Role::kRemark; }
};

struct PanelSpec {
  enum class View : std::uint8_t { kTable, kFigures, kTimeline, kHeatMap };
  using HasField = std::function<bool(std::string_view)>;

  std::string_view id{};
  View view = View::kTable;
  std::string_view title{};
  std::string note{};
  std::string_view noteWithBots{};  // Replaces a note about people, if the log has no user agents to tell them by.
  std::string_view whenEmpty{};
  std::string_view keyTitle{};
  std::vector<std::string_view> needs{};

  bool isOfVisits = false;
  std::string_view by{};    // One key, which may be followed by the records' level.
  std::string_view sort{};  // The measures to sort by, if not the first.
  std::string every{};
  std::vector<std::string> where{};
  std::vector<Measure> measures{};

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> column(Measure::Role role) const;

  // Removes the measures that need a field which the log lacks. Returns false if the panel itself needs such a field.
  bool fitToFields(const HasField& hasField);
};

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
  std::string level;               // Empty unless the level is the panel's second key.
  std::vector<PanelValue> values;  // One for each measure.

  // Returns the first measure, which counts the row's records or visits.
  [[nodiscard]] Decimal records() const { return values.front().number; }
};

// A panel with its computed rows.
struct Panel : PanelSpec {
  std::vector<PanelRow> rows{};  // The top rows by the first measure, or the rows in time order.
  // If the panel has a key: the top rows by each other measure that is a column, under that measure's name.
  std::map<std::string_view, std::vector<PanelRow>> rowsByMeasure{};
  std::uint64_t totalRows = 0;
  std::optional<double> sortedTotal{};  // The total of the first measure over all rows, shown or not.
  std::optional<Bucket> period{};       // Set if the rows cover only a part of the log's time.
  std::string highlight{};              // A sentence that points out what the rows show.
  std::string command{};
  std::string commandEnd{};  // The options and files at the end of `command`, which all panels share.

  // Returns the value of the named measure. The panel must have no key, and so only one row.
  [[nodiscard]] const PanelValue& total(std::string_view name) const;

  // Works like fitToFields, and also removes the values of those measures from the rows.
  bool fitRowsToFields(const HasField& hasField);

  // Keeps at most `mostRows` in `rows` and in each list of `rowsByMeasure`. A panel without a key is not cut.
  void cutTo(std::size_t mostRows);
};

// A panel keeps at most this many top rows.
inline constexpr std::size_t kMostRanked = 1000;

// Sorts the groups into the rows of a panel. This consumes the groups, which must have this schema.
Panel panelFromGroups(PanelSpec spec, const ResultSchema& schema, const SortStage& sort, Aggregation& groups);

// Returns the panel's aggregates, as `--agg` takes them.
std::string aggregateList(const PanelSpec& panel);

// Returns the command line that gives the panel's numbers, without the files and the options that all panels share.
std::string panelCommand(const Panel& panel);

// Returns the panel's first key as an expression, without its name.
std::string_view keyExpressionOf(const PanelSpec& panel);

// Returns the options of `logmill clean` that choose the records behind a row.
std::string conditionsOf(const Panel& panel, const PanelRow& row);

// Returns the pipe to append to the command for hourly counts, to get their mean for each weekday and hour.
std::string meansCommand(const Zone& zone);

}  // namespace logmill

// The interface through which a result reaches a writer: a header, and then finished rows in their final order.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "value/calendar.h"
#include "value/column.h"

namespace logmill {

// The `number` of a text cell that had no quotes in the JSON input. JSON output then writes it without quotes too.
inline constexpr Decimal kFromJsonLiteral = 1;

struct ResultColumn {
  std::string title;
  bool isKey = true;
  Unit unit = Unit::kNone;
  bool isHistogram = false;  // The column's values are the edges of histogram buckets.
  bool holdsMessages = false;
  bool showsPlus = false;  // A table puts a sign before a number above 0 too.

  // What kind of metric a value is. The parts of a histogram have the title of the whole as their `family`.
  enum class Metric : std::uint8_t { kGauge, kAdditive, kBucket, kSum, kCount };
  Metric metric = Metric::kGauge;
  std::string family{};
  std::string edge{};
};

struct ResultHeader {
  enum class Bars : std::uint8_t {
    kNone,
    kOfSorted,       // One bar at the end of the row, for the column that the rows are sorted by.
    kOfEachValue,    // A bar beside each value. In a chart each column has its own scale, and otherwise all share one.
    kOfComparison,   // A bar beside the sorted value and beside its earlier value, on one scale.
    kOfPercentages,  // A bar beside each percentage, all on one scale.
  };

  std::vector<ResultColumn> columns;  // The key columns come first.
  std::string pivotKey;  // If not empty, the other columns' titles are the values of the key with this title.
  Bars bars = Bars::kOfSorted;
  // The column that the rows are sorted by, and its total over all groups if its values can be added up.
  std::size_t sortedColumn = 0;
  std::optional<double> sortedTotal;
  std::size_t groupColumns = 0;  // The number of leading key columns within which rows are kept together.
  bool isChart = false;          // The rows are consecutive steps along one axis.

  bool isComparison = false;      // Each value is followed by its earlier value, and by the change.
  bool showsShares = true;        // Whether to show each row's share of `sortedTotal`.
  std::uint64_t earlierRows = 0;  // The number of leading rows that were left out only to avoid flooding a terminal.
  Zone zone;                      // The time zone in which times are printed.
};

class LineWriter;

class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void begin(const ResultHeader& header) = 0;
  // Writes one row. The cells are valid only during the call.
  virtual void row(std::span<const Value> cells) = 0;
  // Sends any buffered rows to the sink. It is called when the next row may be a long time away.
  virtual void flush() {}
  // Ends the result. `rowsNotShown` is the number of rows that were left out only to avoid flooding a terminal.
  virtual void end(std::uint64_t /*rowsNotShown*/) {}

  virtual LineWriter* asLineWriter() { return nullptr; }
};

// A writer whose rows do not depend on each other, so that any thread can render them.
class LineWriter : public RowWriter {
 public:
  // Calling `render` and then `writeRendered` has the same effect as `row`. Call them only after `begin`.
  virtual void render(std::span<const Value> cells, std::string& out) const = 0;
  virtual void writeRendered(std::string_view rows) = 0;

  LineWriter* asLineWriter() final { return this; }
};

}  // namespace logmill

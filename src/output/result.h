// What a writer sees: finished rows, in their final order.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace logmill {

enum class Unit : std::uint8_t { kNone, kBytes, kSeconds, kPercent };

struct Cell {
  enum class Kind : std::uint8_t { kAbsent, kText, kNumber, kTime };
  Kind kind = Kind::kAbsent;
  // Text is raw bytes from a log. A number is plain decimal, a time is ISO 8601, and a missing value is "-".
  std::string_view text = "-";
};

struct ResultColumn {
  std::string title;
  bool isKey = true;
  Unit unit = Unit::kNone;
};

struct ResultHeader {
  std::vector<ResultColumn> columns;  // keys first
  // The aggregate that the rows are ranked by, and its total over all groups if it is one that adds up.
  std::size_t rankedColumn = 0;
  std::optional<double> rankedTotal;
  std::size_t groupColumns = 0;  // leading keys whose rows stand together
  bool isTimeSeries = false;
};

class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void begin(const ResultHeader& header) = 0;
  // The cells last only for the call.
  virtual void row(std::span<const Cell> cells) = 0;
  // `rowsNotShown` were left out only to spare a terminal.
  virtual void end(std::uint64_t /*rowsNotShown*/) {}
};

}  // namespace logmill

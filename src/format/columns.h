// Lines that are cut into columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/layout.h"

namespace logmill {

struct Dialect {
  static constexpr char kBlanks = ' ';  // runs of them
  static constexpr char kWholeLine = '\n';

  char delimiter = '\t';
  bool quoted = false;
  bool isSpaced = false;  // a space after the delimiter is a part of it
};

// The slow way, for samples and unusual lines. `cells` may point into `scratch`.
std::optional<Mismatch> splitCells(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                   Arena& scratch);

// Its natives are column numbers from 1.
class ColumnLayout : public Layout {
 public:
  ColumnLayout(std::string formatName, Dialect dialect, std::size_t width);

  // A later line that equals `headerLine` is skipped, as when files have been joined.
  void nameColumns(std::span<const std::string_view> names, std::string_view headerLine);

  [[nodiscard]] std::unique_ptr<Parser> parser(const ParseRequest& request) const override;
  [[nodiscard]] Mismatch explain(std::string_view line) const override;

 private:
  Dialect dialect_;
};

// Gives a row the cells that were asked for, or kTooFewFields.
class CellPicker {
 public:
  explicit CellPicker(const ParseRequest& request);
  void pick(std::span<const std::string_view> cells, Batch& batch, Row row) const;

  // Column numbers from 0, rising, each with its place among the batch's columns.
  std::vector<std::pair<std::uint32_t, std::size_t>> wanted;
  std::uint32_t leastColumns = 1;
};

}  // namespace logmill

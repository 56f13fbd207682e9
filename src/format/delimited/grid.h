// Cuts a sample into cells, and tells what kinds of value its columns hold.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "format/delimited/columns.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "value/number.h"

namespace logmill {

enum class CellKind : std::uint8_t { kNothing, kText, kNumber, kTime, kAddress };

// Classifies a cell. A placeholder for a missing value, such as n/a, is kNothing.
CellKind kindOfCell(std::string_view cell);

class Grid {
 public:
  struct Record {
    std::string_view text;
    std::vector<std::string_view> cells;
    std::size_t extent = 0;  // The number of cells up to the last one that is not blank. Never 0.
    std::size_t lines = 1;
    std::size_t end = 0;  // The offset in the sample just past the record's line end.
  };

  // The sample must outlive the grid. Rulers, comments, and blank or malformed records are left out. The exception is a
  // #fields line, or a comment above the first row, that could be the header: it is kept without its # prefix.
  Grid(const Sample& sample, Dialect dialect);

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] const std::vector<Record>& records() const { return records_; }
  // These return the commonest number of cells and the commonest extent. The larger number wins a tie.
  [[nodiscard]] std::size_t usualWidth() const { return usualWidth_; }
  [[nodiscard]] std::size_t usualExtent() const { return usualExtent_; }
  [[nodiscard]] std::size_t commentLines() const { return commentLines_; }
  [[nodiscard]] bool startsWithFieldsLine() const { return !records_.empty() && namesInFieldsLine(records_[0].text); }

  // Returns true if the table is delimited by blanks, and the record is padded so that its second word lines up with
  // the second word of most records below it.
  [[nodiscard]] bool isAligned(std::size_t record) const;

  // The following methods look only at the records from `first` on. Columns are numbered from 0.

  // Returns the kind that most of the column's first values have.
  [[nodiscard]] CellKind kindOfColumn(std::size_t column, std::size_t first) const;
  // Returns the decimal mark that the column's own numbers show, or else `otherwise`.
  [[nodiscard]] DecimalMark decimalMarkOf(std::size_t column, std::size_t first, DecimalMark otherwise) const;

 private:
  void cut(const Sample& sample, std::span<const Join> joins);
  void measure();
  void dropComments();
  [[nodiscard]] std::optional<Record> headerInComments(std::size_t firstRow);
  [[nodiscard]] std::vector<std::string_view> firstValues(std::size_t column, std::size_t first) const;

  Dialect dialect_;
  Arena scratch_;
  std::vector<Record> records_;
  std::size_t usualWidth_ = 1;
  std::size_t usualExtent_ = 1;
  std::size_t commentLines_ = 0;
};

}  // namespace logmill

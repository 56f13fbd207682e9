// A sample cut into cells, and what its columns hold.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "format/delimited/comments.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "value/number.h"

namespace logmill {

enum class CellKind : std::uint8_t { kNothing, kText, kNumber, kTime, kAddress };

// What people write for no value, such as n/a, is kNothing.
CellKind kindOfCell(std::string_view cell);

class Grid {
 public:
  struct Record {
    std::string_view text;
    std::vector<std::string_view> cells;
    std::size_t extent = 0;  // up to the last cell that is not blank; never 0
    std::size_t lines = 1;
    std::size_t end = 0;  // in the sample, past the line end
  };

  // The sample must outlive it. Rulers, comments, and blank and malformed records are left out. But a #fields line is
  // kept, and so is a comment above the first row that could be its header, each without its mark.
  Grid(const Sample& sample, Dialect dialect);

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] const std::vector<Record>& records() const { return records_; }
  // The commonest number of cells, and the commonest extent. Of two that are equally common, the larger.
  [[nodiscard]] std::size_t usualWidth() const { return usualWidth_; }
  [[nodiscard]] std::size_t usualExtent() const { return usualExtent_; }
  [[nodiscard]] std::size_t commentLines() const { return commentLines_; }
  [[nodiscard]] bool startsWithFieldsLine() const { return !records_.empty() && namesInFieldsLine(records_[0].text); }

  // Between blanks: whether the record is padded so that its second word lines up with that of most below it.
  [[nodiscard]] bool isAligned(std::size_t record) const;

  // The rest speak of the records from `first` on. Columns are numbered from 0.

  // What most of the column's first values are.
  [[nodiscard]] CellKind kindOfColumn(std::size_t column, std::size_t first) const;
  // The mark that the column's own numbers show, or else `otherwise`.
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

// A sample cut into cells, and what can be told from it of its header and columns.
#pragma once

#include <optional>
#include <vector>

#include "format/columns.h"
#include "format/format.h"

namespace logmill {

class Grid {
 public:
  struct Record {
    std::string_view text;
    std::vector<std::string_view> cells;
    std::size_t filled = 0;  // cells that are not blank; never 0
    std::size_t lines = 1;
    std::size_t end = 0;  // in the sample, past the line end
  };

  // The sample must outlive it. Blank and malformed records are left out.
  Grid(const Sample& sample, Dialect dialect);

  [[nodiscard]] const std::vector<Record>& records() const { return records_; }
  // The commonest number of columns, and the larger of two that are equally common.
  [[nodiscard]] std::size_t usualWidth() const { return usualWidth_; }
  [[nodiscard]] DecimalMark decimalMark() const { return decimalMark_; }

  // The first record that is too full to be a title.
  [[nodiscard]] std::optional<std::size_t> firstFullRecord() const;
  // A record of text that stands above columns of numbers or times.
  [[nodiscard]] std::optional<std::size_t> textAboveNumbers() const;
  // The column, from 0, that holds times from record `first` on, if just one does.
  [[nodiscard]] std::optional<std::size_t> onlyTimeColumn(std::size_t first) const;
  // Whether the column holds times of day, and the one before it dates alone.
  [[nodiscard]] bool holdsClocks(std::size_t column, std::size_t first) const;
  // Whether the record has a number, and the one above it is too full to be a title.
  [[nodiscard]] bool isDataBelowRow(std::size_t record) const;

 private:
  template <typename Test>
  [[nodiscard]] bool mostly(std::size_t column, std::size_t first, Test test) const;
  [[nodiscard]] bool usesCommas() const;

  Arena scratch_;
  std::vector<Record> records_;
  std::size_t usualWidth_ = 1;
  DecimalMark decimalMark_ = DecimalMark::kPoint;
};

}  // namespace logmill

// A fast first try at JSON lines.
//
// A program writes most of its lines with the same names in the same order, so they differ only in their strings and
// numbers. From a line that has been read in full, this makes a pattern that keeps all else as it stands. A line that
// the pattern matches is valid JSON too, with each field in the same place, and the scanner reads it. Any other line,
// such as one with an escape, is left for the full reading.
#pragma once

#include <list>
#include <span>
#include <vector>

#include "format/scanner.h"

namespace logmill {

// One for each thread.
class JsonShapes {
 public:
  // Fills `columns` for the rows that have a known shape, and takes those out of `rows`.
  void read(const Batch& batch, Selection& rows, std::span<Column> columns);
  // From one of the rows that were left, which have since been read in full and are valid. It is sparing, in case
  // the lines have no shapes in common.
  void learn(const Column& lines, Rows rows, std::span<const Column> columns);

 private:
  struct Shape {
    Scanner scanner;
    std::vector<std::size_t> columnOfGroup;
    std::size_t recentRows = 0;
  };

  void add(const Column& lines, Row row, std::span<const Column> columns);

  std::list<Shape> shapes_;
  std::size_t rowsMissed_ = 0;  // since the last attempt to learn
  std::size_t patience_ = 0;
};

}  // namespace logmill

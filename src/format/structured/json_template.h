// A fast first try at JSON lines.
//
// Many programs write most of their lines with the same names in the same order, so that the lines differ only in their
// values. From a line that has been read, this class builds a template: a pattern in which strings, numbers and
// booleans may vary and all else is fixed. A line that matches is valid JSON with the same fields, and the scanner
// reads it. Any other line, such as one with an escape, is left to the caller.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/batch.h"
#include "pattern/scanner.h"

namespace logmill {

// Not thread-safe: each thread needs its own.
class JsonLineTemplate {
 public:
  // Fills `columns` for the rows that match the template, and removes those rows from `rows`.
  void read(const Batch& batch, Selection& rows, std::span<Texts* const> columns);
  // May build a new template from one of `rows`: the valid rows that `read` left, whose `columns` the caller has since
  // filled. It does so less and less often, in case the lines have no template in common.
  void learn(const Texts& lines, Rows rows, std::span<Texts* const> columns);

 private:
  void buildFrom(const Texts& lines, Row row, std::span<Texts* const> columns);

  std::optional<Scanner> scanner_;
  std::vector<Texts*> columnOfGroup_;
  // The rows that matched and missed since the template was last built or evaluated.
  std::size_t rowsMatched_ = 0;
  std::size_t rowsMissed_ = 0;
  std::size_t backoff_ = 0;
};

}  // namespace logmill

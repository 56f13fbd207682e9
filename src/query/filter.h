// Which records a query uses.
#pragma once

#include <vector>

#include "query/evaluator.h"

namespace logmill {

// The part of a batch's state that belongs to one query. A row that is found bad stays in play for a while, since
// a filter may still take it, or an earlier reason may apply.
struct RowStates {
  PerRow<Verdict>& verdicts;
  Selection& rows;

  void drop(Row row, Verdict reason) const { verdicts[row] = std::min(verdicts[row], reason); }
  void dropIfOpen(Row row, Truth truth) const {
    if (truth == Truth::kBadNumber) drop(row, Verdict::kBadNumber);
    if (truth == Truth::kBadTime) drop(row, Verdict::kBadTime);
  }
  void dropNotNumbers(const Column& values) const {
    for (const Row row : rows) {
      if (isNotANumber(values[row])) drop(row, Verdict::kBadNumber);
    }
  }
  void keepUsed() const {
    rows.narrow([this](Row row) { return verdicts[row] == Verdict::kUsed; });
  }
};

// --require, --since, --until and --where. One for each worker and layout.
class Filter {
 public:
  Filter(const Query& query, Evaluator& evaluator);

  // Takes blank and filtered rows out of play, and marks those that could not be tested.
  void apply(const RowStates& states);

 private:
  void applyTimeRange(const RowStates& states);

  const Query& query_;
  std::vector<Operand> required_;
  Evaluator::Times times_;
  std::vector<Predicate> where_;
};

}  // namespace logmill

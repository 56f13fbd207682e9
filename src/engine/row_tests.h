#pragma once

#include <deque>
#include <span>
#include <vector>

#include "query/predicate.h"
#include "query/ranking.h"

namespace logmill {

// --having and --fail-if, which test cells as they will print. One for each thread.
class RowTests {
 public:
  RowTests(const Shape& shape, const Ranking& ranking);

  // `values` has each group's aggregates in turn. Leaves in `kept` the groups that --having keeps, and returns how
  // many of those --fail-if matches.
  std::size_t apply(const Groups& groups, std::span<const Value> values, Selection& kept);

 private:
  Operand bind(const Expression& subject);

  const Shape& shape_;
  TimeParser times_;
  std::vector<Predicate> having_;
  std::vector<Predicate> failIf_;
  std::deque<Column> columns_;
  Arena scratch_;
  const Groups* groups_ = nullptr;
  std::span<const Value> values_;
};

}  // namespace logmill

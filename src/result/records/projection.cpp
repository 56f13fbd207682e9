#include "result/records/projection.h"

#include "result/row_order.h"
#include "value/column.h"

namespace logmill {

Node& bindSortColumn(const Expression& column, Binder& binder) {
  Node& node = binder.bind(column);
  return node.traits().type == Type::kTime || binder.isTimeField(column) ? binder.asTime(node)
                                                                         : binder.asSortable(node);
}

void BoundProjection::bindOrder(Binder& binder) {
  for (const SortColumn& column : project_.orderBy) sortedBy_.push_back(&bindSortColumn(column.by, binder));
}

void BoundProjection::select(RowStates& states) {
  filter_.apply(states);
  formatter_.check(states);
  for (Node* node : sortedBy_) valuesOrDrop(*node, states);
  states.keepUsed();
}

std::string BoundProjection::sortKeyOf(Rows rows, Row row) const {
  std::string sortKey;
  for (std::size_t i = 0; i < sortedBy_.size(); ++i) {
    const Column& values = sortedBy_[i]->values(rows);
    const Tag tag = values.tags[row];
    if (project_.isTimeline() && tag != Tag::kTime) break;
    appendOrderOf(sortKey, tag == Tag::kText ? values.at(row) : Value{tag, values.numbers[row]},
                  project_.orderBy[i].isDescending);
  }
  return sortKey;
}

}  // namespace logmill

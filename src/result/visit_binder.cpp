#include "result/visit_binder.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/text/text.h"
#include "functions/pack.h"
#include "plan/static_type.h"
#include "value/decimal.h"

namespace logmill {

VisitBinder::VisitBinder(const SessionStage& session, const Zone& zone)
    : Binder(zone), session_(session), times_(zone), carried_(session.carried.size()) {}

Node& VisitBinder::bindLeaf(const Expression& leaf) {
  using enum VisitField;
  if (leaf.kind == Expression::Kind::kRecordTime) return bindLeaf(expressionOf(kTime));
  Node::Traits traits{.secondsExponent = leaf.staticType.unit == Unit::kSeconds ? std::optional(0) : std::nullopt,
                      .name = leaf.name};
  const auto field = static_cast<VisitField>(leaf.column);
  const bool isCarried = leaf.kind == Expression::Kind::kCarried;
  if (isCarried) {
    traits.type = Type::kAny;
    traits.canFail = true;
  } else if (field == kBounce || field == kNew) {
    traits.type = Type::kBoolean;
  } else if (leaf.staticType.type != KeyType::kText) {
    traits.type = field == kTime ? Type::kTime : Type::kNumber;
  }
  Node& node = shared(leaf.canonical, traits, [](Rows, Column&, Arena&) {});
  (isCarried ? carried_.at(leaf.column) : own_.at(leaf.column)) = &node.column();
  return node;
}

// Its parts between spaces.
std::string_view VisitBinder::nameOf(std::string_view visitor) {
  char* const start = scratch_.allocate(2 * visitor.size());
  char* to = start;
  for (ByteReader parts(visitor); !parts.done();) {
    const std::string_view part = parts.string();
    if (to != start) *to++ = ' ';
    to = std::ranges::copy(part.empty() ? "-" : part, to).out;
  }
  return between(start, to);
}

void VisitBinder::add(Row row, const Visit& visit) {
  using enum VisitField;
  if (row == 0) scratch_.clear();
  views_[row] = visit.views;
  if (Column* column = columnOf(kTime)) column->setNumber(row, secondsOf(visit.first), Tag::kTime);
  if (Column* column = columnOf(kLength)) column->setNumber(row, secondsOf(visit.last - visit.first));
  if (Column* column = columnOf(kViews)) column->setNumber(row, Decimal{visit.views} * kDecimalOne);
  if (Column* column = columnOf(kStep)) column->setNumber(row, Decimal{visit.step} * kDecimalOne);
  if (Column* column = columnOf(kBounce)) column->set(row, tagOf(visit.views == 1));
  if (Column* column = columnOf(kNew)) column->set(row, tagOf(visit.isNew));
  if (Column* column = columnOf(kVisitor)) column->setText(row, nameOf(visit.visitor));
  if (Column* column = columnOf(kVisitorNumber))
    column->setText(row,
                    scratch_.copy({reinterpret_cast<const char*>(&visit.visitorNumber), sizeof visit.visitorNumber}));
  if (Column* column = columnOf(kExit)) column->setText(row, Unpacker(visit.lastPage).first(scratch_));
  if (session_.slotCount() <= SessionStage::kFirstPage) return;

  Unpacker values(visit.firstPage);
  const std::string_view entry = values.first(scratch_);
  if (Column* column = columnOf(kEntry)) column->setText(row, entry);
  for (Column* column : carried_) {
    const Value value = values.next();
    if (column != nullptr) column->set(row, value, scratch_);
  }
}

}  // namespace logmill

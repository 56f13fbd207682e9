#include "plan/visit_fields.h"

#include <string>

#include "base/text/text.h"
#include "plan/static_type.h"
#include "value/column.h"

namespace logmill {

Expression expressionOf(VisitField field) {
  using enum VisitField;
  const auto column = static_cast<std::size_t>(field);
  Expression leaf{.kind = Expression::Kind::kOfVisit,
                  .name = std::string(field == kVisitorNumber ? "#" : kVisitFields.at(column)),
                  .column = column};
  leaf.canonical = concat("visit(", leaf.name, ")");
  if (field == kTime) leaf.staticType = {KeyType::kTime};
  if (field == kLength) leaf.staticType = {KeyType::kNumber, Unit::kSeconds};
  if (field == kViews || field == kStep) leaf.staticType = {KeyType::kNumber};
  return leaf;
}

Definitions fieldsOfVisit() {
  Definitions fields;
  for (std::size_t column = 1; column < kVisitFields.size(); ++column)
    fields.add(std::string(kVisitFields.at(column)), expressionOf(static_cast<VisitField>(column)));
  return fields;
}

}  // namespace logmill

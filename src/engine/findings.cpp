#include "engine/findings.h"

#include <algorithm>

namespace logmill {

bool Place::keepFirst(const Place& other) {
  if (other.fileNumber >= fileNumber) return false;
  *this = other;
  return true;
}

void Findings::add(const Place& place, const RecordBinder& binder) {
  firstBound.keepFirst(place);
  diagnostics += binder.diagnostics();
  if (!binder.sawRecord()) return;
  sawRecord = true;
  for (const RecordBinder::FieldUse& ofBinder : binder.fieldUses()) {
    for (FieldUse* const use :
         {&fields[ofBinder.name], &fieldsByFormat[{ofBinder.name, place.schema->reading().format}]}) {
      use->place.keepFirst(place);
      use->presence = std::max(use->presence, ofBinder.presence);
      use->isHeld |= ofBinder.isHeld;
    }
  }
}

bool Findings::isHeld(std::string_view field) const {
  const auto use = fields.find(std::string(field));
  return use != fields.end() && use->second.isHeld;
}

}  // namespace logmill

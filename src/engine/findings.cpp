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
  const RecordBinder::Oddities& more = binder.oddities();
  oddities.goodTimes += more.goodTimes;
  oddities.ambiguousTimes += more.ambiguousTimes;
  if (oddities.ambiguousTime.empty()) oddities.ambiguousTime = more.ambiguousTime;
  if (oddities.unclearNumber.empty()) oddities.unclearNumber = more.unclearNumber;

  if (oddities.withoutTotals.empty()) oddities.withoutTotals = more.withoutTotals;
  oddities.hasUnsureSeconds |= more.hasUnsureSeconds;
  if (!binder.sawRecord()) return;
  sawRecord = true;
  for (const RecordBinder::FieldUse& ofBinder : binder.fieldUses()) {
    FieldUse& use = fields[ofBinder.name];
    use.place.keepFirst(place);
    use.presence = std::max(use.presence, ofBinder.presence);
    use.isHeld |= ofBinder.isHeld;
  }
}

bool Findings::isHeld(std::string_view field) const {
  const auto use = fields.find(std::string(field));
  return use != fields.end() && use->second.isHeld;
}

}  // namespace logmill

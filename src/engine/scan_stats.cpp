#include "engine/scan_stats.h"

#include <algorithm>

namespace logmill {

bool SourceFile::keepFirst(const SourceFile& other) {
  if (other.fileNumber >= fileNumber) return false;
  *this = other;
  return true;
}

void ScanStats::add(const SourceFile& source, const RecordBinder& binder) {
  firstFile.keepFirst(source);
  valueStats += binder.valueStats();
  if (!binder.sawRecord()) return;
  sawRecord = true;
  for (const RecordBinder::FieldUse& ofBinder : binder.fieldUses()) {
    for (FieldUse* const use :
         {&fields[ofBinder.name], &fieldsByFormat[{ofBinder.name, source.schema->fileFormat().format}]}) {
      use->source.keepFirst(source);
      use->presence = std::max(use->presence, ofBinder.presence);
      use->wasSeen |= ofBinder.wasSeen;
      use->isNeeded |= !(binder.options().testsLevel && source.schema->isWeb() && sameName(ofBinder.name, "level"));
    }
  }
}

bool ScanStats::wasSeen(std::string_view field) const {
  const auto use = fields.find(std::string(field));
  return use != fields.end() && use->second.wasSeen;
}

bool ScanStats::hasSeenAllFields() const {
  const auto isSettled = [this](const auto& each) {
    return each.second.wasSeen || each.second.presence != Field::Presence::kUnverified ||
           isExcused(each.first.first, each.second);
  };
  return std::ranges::all_of(fields, [](const auto& each) { return each.second.wasSeen; }) &&
         std::ranges::all_of(fieldsByFormat, isSettled);
}

}  // namespace logmill

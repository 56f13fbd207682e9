#include "exec/field_values.h"

#include <set>
#include <string_view>

#include "base/bytes.h"
#include "base/text/text.h"
#include "exec/filter.h"
#include "plan/group_key.h"
#include "query/suspects.h"
#include "value/column.h"

namespace logmill {

FieldValues::FieldValues(const Contrast& contrast, const ScanOptions& records, const Schema& schema, Binder& binder) {
  std::set<std::string> titles;
  for (const Key& key : contrast.suspects.empty() ? suspectsIn(schema, records, contrast.when) : contrast.suspects) {
    if (!titles.insert(key.column.title).second) continue;
    Suspect& suspect = suspects_.emplace_back(Suspect{"", &binder.asText(binder.bind(key.expression))});
    appendKeyPart(suspect.start, key.column.title, /*isLast=*/false);
    if (suspect.node->traits().isMask) suspect.start += kMaskMark;
  }
}

void FieldValues::evaluate(RowStates& states) {
  for (const Suspect& suspect : suspects_) valuesOrDrop(*suspect.node, states);
}

void FieldValues::forEach(Rows rows, const Take& take) {
  Texts keys;
  keys.fill({kNoBytes.data(), 1});
  take(rows, keys);
  for (const Suspect& suspect : suspects_) {
    room_.clear();
    const std::string_view start = room_.copy(suspect.start);
    const Column& values = suspect.node->values(rows);
    Selection present;
    present.select(rows, [&](Row row) { return values.tags[row] == Tag::kText; });
    std::string_view* key = keys.data();
    for (const Row row : present) {
      char* const to = room_.allocate(start.size() + values.texts[row].size());
      *key++ = between(to, copyPadded(values.texts[row], copyPadded(start, to)));
    }
    if (!present.empty()) take(present, keys);
  }
}

}  // namespace logmill

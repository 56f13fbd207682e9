#include "result/pivot_columns.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/readable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "plan/group_key.h"
#include "plan/static_type.h"
#include "result/gaps.h"
#include "result/row_order.h"
#include "result/rows.h"
#include "value/column.h"
#include "value/level.h"

namespace logmill {

PivotColumns::PivotColumns(Aggregation& aggregation, const ResultSchema& schema, std::size_t key)
    : isOfLevels_(staticTypeOfField(schema.keys[key].typed).isLevel) {
  const auto add = [&](std::string_view part) {
    if (!places_.contains(part)) places_.emplace(part, 0);
    if (places_.size() <= kMaxPivotColumns) return;
    failUsage(concat("--pivot: ", quote(schema.keys[key].title), " has more than ", withThousands(kMaxPivotColumns),
                     " values; leave some out with --where, or give it to --by"));
  };
  forEachKey(aggregation, [&](std::string_view group) { add(partOfKey(group, schema, key)); });
  if (schema.keys[key].type == KeyType::kBucket) forEachBucket(aggregation, schema, INT64_MAX, add);

  KeyOrder order(schema);
  std::map<std::string, std::string> inOrder;
  for (const auto& [part, place] : places_) {
    std::string bytes;
    order.append(bytes, part, key, /*isDescending=*/false);
    inOrder.emplace(std::move(bytes), part);
  }
  std::string room;
  for (const auto& [bytes, part] : inOrder) {
    places_[part] = parts_.size();
    parts_.push_back(part);
    titles_.emplace_back(textOf(valueOfPart(part, schema.keys[key].type), schema.zone, room));
  }
}

std::size_t PivotColumns::placeOf(std::string_view title) const {
  const auto meansIt = [&](const std::string& each) {
    return isOfLevels_ && levelOf(title) ? levelOf(each) == levelOf(title) : sameName(each, title);
  };
  auto found = std::ranges::find(titles_, title);
  if (found == titles_.end()) found = std::ranges::find_if(titles_, meansIt);
  return static_cast<std::size_t>(found - titles_.begin());
}

}  // namespace logmill

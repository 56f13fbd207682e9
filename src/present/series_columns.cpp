#include "present/series_columns.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "output/cell_style.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/row_binder.h"
#include "result/row_order.h"
#include "result/rows.h"
#include "value/column.h"

namespace logmill {
namespace {

constexpr std::string_view kOthers = "…others";
constexpr std::size_t kTimeWidth = 11;  // 03-01 10:00
constexpr std::size_t kLongestTitle = 16;
constexpr std::size_t kGapAndBar = 4;

struct Candidate {
  std::string part;
  std::size_t width;
};

// Estimates a column's width from its total over all buckets, since no cell is much wider than that.
std::size_t widthOf(std::string_view title, const Value& total, const ResultSchema& schema) {
  const CellStyle style({"", /*isKey=*/false, schema.values[0].expression.staticType.unit}, schema.zone,
                        /*knowsSeconds=*/true, {&total, 1});
  const std::size_t cell = displayWidth(style.show(total));
  return kGapAndBar + std::max(std::min(displayWidth(printable(title)), kLongestTitle),
                               total.tag == Tag::kText ? std::min(cell, kLongestTitle) : cell);
}

// Returns the key's values with the largest totals, largest first: up to `most` of them, and one more.
std::map<std::string, Candidate> largestValues(Aggregation& aggregation, const ResultSchema& schema, std::size_t most) {
  const Expression value = schema.columnAt(schema.keys.size());
  std::vector<std::size_t> all(schema.aggregates.size());
  std::iota(all.begin(), all.end(), 0);
  const std::unique_ptr<Aggregation> totals = totalsOf(aggregation, schema, {{1}, all});
  RowBinder binder(schema, RowBinder::Level::kTotals);
  const RowBinder::Source source = binder.bindValue(value);
  std::map<std::string, Candidate> largest;
  std::mutex mutex;
  std::string buffer;
  rowsOf(*totals, schema)([&](std::size_t, const RowBatch& batch) {
    const std::lock_guard lock(mutex);
    binder.start(batch);
    for (Row row = 0; row < batch.size; ++row) {
      const std::string_view part = partOfKey(batch.keys[row], schema, 1);
      std::string order;
      appendOrderOf(order, binder.valueOf(source, row), /*isDescending=*/true);
      order += part;
      if (largest.size() > most && order > largest.rbegin()->first) continue;
      const std::string_view title = textOf(valueOfPart(part, schema.keys[1].type), schema.zone, buffer);
      largest[order] = {std::string(part), widthOf(title, binder.valueOf(source, row), schema)};
      if (largest.size() > most + 1) largest.erase(std::prev(largest.end()));
    }
  });
  return largest;
}

}  // namespace

bool isSeriesOfOneKey(const ResultSchema& schema, const SortStage& sort) {
  return sort.inTimeOrder && schema.keys.size() == 2 && schema.values.size() == 1 && !schema.hasPatterns() &&
         !sort.pivot && !sort.hasPerKeys() && !sort.top && sort.having.empty() && sort.failIf.empty();
}

std::unique_ptr<Aggregation> mergedToFit(Aggregation& aggregation, const ResultSchema& schema,
                                         std::size_t screenWidth) {
  const std::map<std::string, Candidate> largest =
      largestValues(aggregation, schema, std::min(screenWidth / kGapAndBar, kMaxPivotColumns - 1));
  std::size_t needed = kTimeWidth;
  for (const auto& [order, candidate] : largest) needed += candidate.width;
  if (largest.size() <= 2 || (needed <= screenWidth && largest.size() < kMaxPivotColumns)) return nullptr;

  TextSet kept;
  std::size_t used = kTimeWidth + kGapAndBar + displayWidth(kOthers);
  for (const auto& [order, candidate] : largest) {
    used += candidate.width;
    if (!kept.empty() && (used > screenWidth || kept.size() + 1 == largest.size())) break;
    kept.insert(candidate.part);
  }
  Arena arena;
  const std::string_view others = schema.keys[1].type == KeyType::kNumber ? textAmongNumbers(kOthers, arena) : kOthers;
  std::unique_ptr<Aggregation> merged = aggregation.copy([&](std::string_view key, std::string& out) {
    const std::string_view part = partOfKey(key, schema, 1);
    appendKeyWith(out, key, schema, 1, kept.contains(part) ? part : others);
    return true;
  });
  aggregation.release();
  return merged;
}

}  // namespace logmill

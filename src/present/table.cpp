#include "present/table.h"

#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/trend.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "functions/levels.h"
#include "output/cell_style.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "plan/result_schema.h"
#include "query/planner.h"
#include "result/row_binder.h"
#include "result/row_order.h"
#include "result/rows.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/level.h"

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

// On a terminal, a time series with one more key is shown as a pivot, so that each value can be followed down its
// column. Returns whether the result is such a series, and a pivot would lose nothing that was asked for.
bool isSeriesOfOneKey(const ResultSchema& schema, const SortStage& sort) {
  return sort.inTimeOrder && schema.keys.size() == 2 && schema.values.size() == 1 && !schema.hasPatterns() &&
         !sort.pivot && !sort.hasPerKeys() && !sort.top && sort.having.empty() && sort.failIf.empty();
}

// Keeps as many of the key's largest values as fit the screen, and merges the rest into one. Returns null if all fit.
// Otherwise `aggregation` is consumed.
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

// Adds columns to a table of patterns: each pattern's worst level, its first and last time, and a trend.
class PatternTable final : public RowWriter {
 public:
  // Whether the schema has the aggregates for these columns, and the query asks for nothing that conflicts with them.
  static bool suits(const ResultSchema& schema, const SortStage& sort) {
    return schema.indexOf(AggregateKind::kTrend).value_or(0) > 0 && !schema.every && !sort.pivot && sort.failIf.empty();
  }

  // The groups are left as they are. The writer must outlive the table.
  PatternTable(Aggregation& groups, ResultSchema schema, std::size_t screenWidth, RowWriter& writer)
      : schema_(std::move(schema)), writer_(writer) {
    const std::size_t trend = schema_.indexOf(AggregateKind::kTrend).value_or(1);
    rowsOf(*totalsOf(groups, schema_, {.totals = std::vector<std::size_t>()}),
           schema_)([&](std::size_t, const RowBatch& total) {
      hasLevels_ = total.slots[trend - 1].tag == Tag::kNumber &&
                   std::ranges::count(schema_.keys, "level", &KeyColumn::title) == 0;
      overall_ = Trend::in(total.slots[trend]);
    });
    for (const std::size_t index : {trend - 1, trend}) schema_.values.push_back({"", "", schema_.aggregateAt(index)});

    // The pattern needs most of the width, so the times get only as much as it takes to tell them apart.
    constexpr std::size_t kWideScreen = 100;
    const auto dayOf = [this](std::int64_t second) {
      return absl::CivilDay(schema_.zone.wallClock(second * kMicrosPerSecond));
    };
    const bool isWide = screenWidth == 0 || screenWidth >= kWideScreen;
    const std::int64_t days = dayOf(overall_.last) - dayOf(overall_.first);
    const bool needsSeconds = isWide || overall_.last - overall_.first < 600;
    timeLayout_ = days == 0 ? (needsSeconds ? "%H:%M:%S" : "%H:%M") : (days < 300 ? "%m-%d %H:%M" : "%Y-%m-%d");
  }

  // The schema with two more values, the level and the trend. The rows given to this writer must have this schema.
  [[nodiscard]] const ResultSchema& schema() const { return schema_; }

  void begin(const ResultHeader& header) override {
    ResultHeader wider = header;
    wider.columns.resize(header.columns.size() - 2);
    if (hasLevels_) wider.columns.push_back({"level", /*isKey=*/false});
    for (const char* title : {"first", "last", "trend"}) {
      if (overall_.isUsed != 0) wider.columns.push_back({title, /*isKey=*/false});
    }
    if (wider.columns.size() > header.columns.size() - 2) wider.bars = ResultHeader::Bars::kNone;
    writer_.begin(wider);
  }

  void row(std::span<const Value> cells) override {
    std::vector<Value> wider(cells.begin(), cells.end() - 2);
    const std::optional<Level> level = levelOfSeverity(cells[cells.size() - 2]);
    if (hasLevels_) wider.push_back({Tag::kText, 0, level ? nameOf(*level) : "-"});
    const Trend trend = Trend::in(cells.back());
    const std::array texts = {timeText(trend.first), timeText(trend.last), sparkline(trend)};
    for (const std::string& text : texts) {
      if (overall_.isUsed != 0) wider.push_back({Tag::kText, 0, trend.isUsed != 0 ? std::string_view(text) : "-"});
    }
    writer_.row(wider);
  }

  void end(std::uint64_t rowsNotShown) override { writer_.end(rowsNotShown); }

 private:
  [[nodiscard]] std::string timeText(std::int64_t second) const {
    return absl::FormatTime(timeLayout_, absl::FromUnixSeconds(second), schema_.zone.rules());
  }

  // All rows have the same time bins, but each is scaled to its own highest count.
  [[nodiscard]] std::string sparkline(Trend trend) const {
    constexpr std::array kHeights = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    trend.stretchOver(overall_.first, overall_.last);
    const std::uint64_t highest = std::max(1U, std::ranges::max(trend.counts));
    std::string line;
    for (const std::uint64_t count : std::span(trend.counts).first(trend.binsInUse()))
      line += kHeights.at((8 * count + highest - 1) / highest);
    return line;
  }

  ResultSchema schema_;
  RowWriter& writer_;
  bool hasLevels_ = false;
  Trend overall_{};
  std::string timeLayout_;
};

// Passes on only the last rows that it is given.
class NewestRows final : public RowWriter {
 public:
  NewestRows(RowWriter& writer, std::uint64_t count) : writer_(writer), count_(count) {}

  void begin(const ResultHeader& header) override { header_ = header; }

  void row(std::span<const Value> cells) override {
    std::string& bytes = rows_.emplace_back();
    for (const Value& cell : cells) appendValue(bytes, cell);
    if (rows_.size() <= count_) return;
    rows_.pop_front();
    ++header_.earlierRows;
  }

  void end(std::uint64_t /*rowsNotShown*/) override {
    writer_.begin(header_);
    for (const std::string& bytes : rows_) {
      std::vector<Value> cells;
      for (ByteReader reader(bytes); !reader.done();) cells.push_back(readValue(reader));
      writer_.row(cells);
    }
    writer_.end(0);
  }

 private:
  RowWriter& writer_;
  std::uint64_t count_;
  ResultHeader header_;
  std::deque<std::string> rows_;
};

bool isHistogram(const ResultSchema& schema, const SortStage& sort) {
  return sort.keyOrder.size() == 1 && schema.keys[sort.keyOrder[0]].edgeWidth;
}

}  // namespace

// A chart is shown with all its rows, since the reader wants to see its whole outline.
Viewport viewportOfTerminal(const Plan& plan, std::size_t width) {
  constexpr std::uint64_t kRowsOnTerminal = 25;
  const SortStage& sort = plan.sort();
  const bool isWhole = sort.top || sort.isTimeSeries() || isSeriesOfOneKey(plan.schema(), sort) ||
                       (isHistogram(plan.schema(), sort) && sort.orderBy.empty());
  return {isWhole ? std::nullopt : std::optional(kRowsOnTerminal), width};
}

void presentTable(const Plan& plan, Aggregation& stored, RowWriter& writer, ResultStats& stats,
                  const Viewport& viewport) {
  std::unique_ptr<Aggregation> regrouped = runGroupStages(plan, stored, stats);
  const auto groups = [&]() -> Aggregation& { return regrouped ? *regrouped : stored; };
  const ResultSchema& schema = plan.schema();
  const SortStage& sort = plan.sort();
  std::vector<Stage> stages(plan.rowStages().begin(), plan.rowStages().end());

  if (viewport.width > 0 && isSeriesOfOneKey(schema, sort)) {
    if (std::unique_ptr<Aggregation> fewer = mergedToFit(groups(), schema, viewport.width))
      regrouped = std::move(fewer);
    SortStage sideBySide = sort;
    sideBySide.pivot = 1;
    sideBySide.keyOrder = {0};
    stages = stagesEndingIn(std::move(sideBySide), schema);
  }
  if (viewport.width > 0 && schema.keys.size() == 1 && isHistogram(schema, sort) && !sort.top && sort.failIf.empty())
    stages.insert(stages.begin(), FillStage{FillStage::Axis::kHistogram});

  if (PatternTable::suits(schema, sort)) {
    PatternTable table(groups(), schema, viewport.width, writer);
    runRowStages(stages, table.schema(), groups(), table, stats, {.mostRows = viewport.mostRows});
  } else if (viewport.mostRows && sort.inTimeOrder && !sort.reverse) {
    NewestRows newest(writer, *viewport.mostRows);
    runRowStages(stages, schema, groups(), newest, stats);
  } else {
    runRowStages(stages, schema, groups(), writer, stats, {.mostRows = viewport.mostRows});
  }
  if (plan.find<ScoreStage>() != nullptr && stats.keptRows == 0 && stats.notes.empty())
    stats.notes.insert(
        "nothing stands out; to try other fields, such as one that only later lines have, name them with --by");
}

}  // namespace logmill

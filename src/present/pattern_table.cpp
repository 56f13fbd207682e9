#include "present/pattern_table.h"

#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "functions/levels.h"
#include "result/rows.h"
#include "value/calendar.h"
#include "value/decimal.h"
#include "value/level.h"

namespace logmill {

bool PatternTable::suits(const ResultSchema& schema, const SortStage& sort) {
  return schema.indexOf(AggregateKind::kTrend).value_or(0) > 0 && !schema.every && !sort.pivot && sort.failIf.empty();
}

PatternTable::PatternTable(Aggregation& groups, ResultSchema schema, std::size_t screenWidth, RowWriter& writer)
    : schema_(std::move(schema)), writer_(writer) {
  const std::size_t trend = schema_.indexOf(AggregateKind::kTrend).value_or(1);
  rowsOf(*totalsOf(groups, schema_, {.totals = std::vector<std::size_t>()}),
         schema_)([&](std::size_t, const RowBatch& total) {
    hasLevels_ =
        total.slots[trend - 1].tag == Tag::kNumber && std::ranges::count(schema_.keys, "level", &KeyColumn::title) == 0;
    ofAll_ = Trend::in(total.slots[trend]);
  });
  for (const std::size_t index : {trend - 1, trend}) schema_.values.push_back({"", "", schema_.aggregateAt(index)});

  // The pattern needs most of the width, so the times get only as much as it takes to tell them apart.
  constexpr std::size_t kWideScreen = 100;
  const auto dayOf = [this](std::int64_t second) {
    return absl::CivilDay(schema_.zone.wallClock(second * kMicrosPerSecond));
  };
  const bool isWide = screenWidth == 0 || screenWidth >= kWideScreen;
  const std::int64_t days = dayOf(ofAll_.last) - dayOf(ofAll_.first);
  const bool needsSeconds = isWide || ofAll_.last - ofAll_.first < 600;
  timeLayout_ = days == 0 ? (needsSeconds ? "%H:%M:%S" : "%H:%M") : (days < 300 ? "%m-%d %H:%M" : "%Y-%m-%d");
}

void PatternTable::begin(const ResultHeader& header) {
  ResultHeader wider = header;
  wider.columns.resize(header.columns.size() - 2);
  if (hasLevels_) wider.columns.push_back({"level", /*isKey=*/false});
  for (const char* title : {"first", "last", "trend"}) {
    if (ofAll_.isUsed != 0) wider.columns.push_back({title, /*isKey=*/false});
  }
  if (wider.columns.size() > header.columns.size() - 2) wider.bars = ResultHeader::Bars::kNone;
  writer_.begin(wider);
}

void PatternTable::row(std::span<const Value> cells) {
  std::vector<Value> wider(cells.begin(), cells.end() - 2);
  const std::optional<Level> level = levelOfSeverity(cells[cells.size() - 2]);
  if (hasLevels_) wider.push_back({Tag::kText, 0, level ? nameOf(*level) : "-"});
  const Trend trend = Trend::in(cells.back());
  const std::array texts = {timeText(trend.first), timeText(trend.last), sparkline(trend)};
  for (const std::string& text : texts) {
    if (ofAll_.isUsed != 0) wider.push_back({Tag::kText, 0, trend.isUsed != 0 ? std::string_view(text) : "-"});
  }
  writer_.row(wider);
}

std::string PatternTable::timeText(std::int64_t second) const {
  return absl::FormatTime(timeLayout_, absl::FromUnixSeconds(second), schema_.zone.rules());
}

// All rows have the same time bins, but each is scaled to its own highest count.
std::string PatternTable::sparkline(Trend trend) const {
  constexpr std::array kHeights = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  trend.stretchOver(ofAll_.first, ofAll_.last);
  const std::uint64_t highest = std::max(1U, std::ranges::max(trend.counts));
  std::string line;
  for (const std::uint64_t count : std::span(trend.counts).first(trend.binsInUse()))
    line += kHeights.at((8 * count + highest - 1) / highest);
  return line;
}

}  // namespace logmill

#include "report/html/charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "report/html/formatting.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

using Series = std::vector<double>;

// Layers all start at the baseline and are drawn in order, so a later, shorter one covers the bottom of an earlier one.
struct Layer {
  std::string_view style;
  Series heights;
  std::string_view legend{};
};

struct Chart {
  std::string_view title;
  Unit unit;
  std::vector<Layer> layers;
  bool wide = false;
  std::string summary{};  // The caption to show instead of the peak value, if not empty.
};

constexpr int kPlotHeight = 1000;

// Returns a round number at or above `peak` whose half is also round.
double axisTop(double peak, Unit unit) {
  if (peak <= 0 || (unit != Unit::kPercent && peak <= 2)) return 2;
  const double decade = std::pow(10, std::floor(std::log10(peak)));
  for (const double step : {1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    const double top = step * decade;
    if (top >= peak && (unit == Unit::kPercent || std::lround(std::fmod(top, 2)) != 1)) return top;
  }
  return 10 * decade;
}

// Draws a layer's bars as vertical strokes, in a box that is one unit wide for each bucket.
std::string bars(const Layer& layer, double top) {
  constexpr long kLeastVisible = 8;
  std::string path;
  for (std::size_t at = 0; at < layer.heights.size(); ++at) {
    if (layer.heights[at] <= 0) continue;
    const long height = std::max(std::lround(layer.heights[at] / top * kPlotHeight), kLeastVisible);
    path += concat("M", at, ".5 ", kPlotHeight, "v-", height);
  }
  return concat(R"(<path class=")", layer.style, R"(" d=")", path, R"("/>)");
}

std::string valueAxis(double top, Unit unit) {
  std::string svg;
  for (const int percent : {0, 50, 100}) {
    svg += concat(R"(<line x2="100%" y1=")", percent, R"(%" y2=")", percent, R"(%"/><text class="value" x="-8" y=")",
                  percent, R"(%" dy="4">)", axisNumber(top * (100 - percent) / 100, unit), "</text>");
  }
  return svg;
}

// A distance between the labels of a time axis, in seconds or in months.
struct TickStep {
  std::int64_t seconds;
  std::int64_t months;
  std::string_view layout;

  // Returns the number of the step that contains `time`. Steps count from a Monday, so that weeks begin on Monday.
  [[nodiscard]] std::int64_t period(absl::CivilSecond time) const {
    if (months > 0) return floorDivide(absl::CivilMonth(time) - absl::CivilMonth(2000), months);
    return floorDivide(time - absl::CivilSecond(2001), seconds);
  }
};

constexpr std::int64_t kMinute = 60;
constexpr std::int64_t kHour = 3600;
constexpr std::int64_t kDay = kSecondsPerDay;
constexpr auto kTickSteps = std::to_array<TickStep>({
    {5, 0, "%H:%M:%S"},
    {15, 0, "%H:%M:%S"},
    {kMinute, 0, "%H:%M"},
    {2 * kMinute, 0, "%H:%M"},
    {5 * kMinute, 0, "%H:%M"},
    {15 * kMinute, 0, "%H:%M"},
    {30 * kMinute, 0, "%H:%M"},
    {kHour, 0, "%H:%M"},
    {2 * kHour, 0, "%H:%M"},
    {3 * kHour, 0, "%H:%M"},
    {6 * kHour, 0, "%H:%M"},
    {12 * kHour, 0, "%H:%M"},
    {kDay, 0, "%a %-d"},
    {2 * kDay, 0, "%-d %b"},
    {4 * kDay, 0, "%-d %b"},
    {7 * kDay, 0, "%-d %b"},
    {14 * kDay, 0, "%-d %b"},
    {0, 1, "%b %Y"},
    {0, 3, "%b %Y"},
    {0, 6, "%b %Y"},
    {0, 12, "%Y"},
    {0, 24, "%Y"},
    {0, 60, "%Y"},
    {0, 120, "%Y"},
});

struct TimeTick {
  std::size_t bucket;
  std::string label;
};

// Returns labels for at most `most` of the buckets, at round times.
std::vector<TimeTick> timeTicks(std::span<const absl::CivilSecond> starts, std::size_t most) {
  for (const TickStep& step : kTickSteps) {
    std::vector<TimeTick> ticks;
    for (std::size_t at = 0; at < starts.size() && ticks.size() <= most; ++at) {
      const absl::CivilSecond start = starts[at];
      if (step.period(start) == step.period(at > 0 ? starts[at - 1] : start - 1)) continue;
      const bool namesDay = step.layout.starts_with("%H") && isMidnight(start);
      ticks.push_back({at, readableTime(start, namesDay ? "%-d %b" : step.layout)});
    }
    if (ticks.size() <= most) return ticks;
  }
  return {};
}

std::string timeAxis(std::span<const absl::CivilSecond> starts, std::string_view style, std::size_t mostTicks) {
  std::string svg;
  for (const TimeTick& tick : timeTicks(starts, mostTicks)) {
    const double position = (static_cast<double>(tick.bucket) + 0.5) / static_cast<double>(starts.size());
    svg += concat(R"(<svg class="tick )", style, R"(" x=")", rounded(position * 100, 2),
                  R"(%" y="100%"><line y2="4"/><text y="18">)", tick.label, "</text></svg>");
  }
  return svg;
}

// The starts of a timeline's buckets, and the layout in which a caption names one.
struct BucketTimes {
  std::vector<absl::CivilSecond> starts;
  std::string_view layout;
};

// Names the first bucket that has the series' highest value, and says how many others have it too.
std::string timeOfPeak(const Series& series, const BucketTimes& times) {
  const auto peak = std::ranges::max_element(series);
  const auto ties = static_cast<std::uint64_t>(std::ranges::count(series, *peak) - 1);
  return concat(readableTime(times.starts.begin()[peak - series.begin()], times.layout),
                ties > 0 ? concat(", and in ", counted(ties, "later bucket")) : "");
}

std::string draw(const Chart& chart, const BucketTimes& times) {
  const std::span starts = times.starts;
  const Series& heights = chart.layers.front().heights;
  const auto peak = std::ranges::max_element(heights);
  const double top = axisTop(*peak, chart.unit);
  std::string summary = chart.summary;
  if (summary.empty()) {
    summary =
        *peak <= 0 ? "none" : concat("peak ", readableNumber(*peak, chart.unit), ", ", timeOfPeak(heights, times));
  }
  std::string legend;
  std::string plot;
  for (const Layer& layer : chart.layers) {
    if (!layer.legend.empty()) legend += concat(R"(<span class="dot )", layer.style, R"(">)", layer.legend, "</span>");
    plot += bars(layer, top);
  }
  return concat(
      R"(<figure class="chart)", chart.wide ? " wide" : "", R"("><figcaption><b>)", chart.title, "</b><span>", summary,
      R"(</span><span class="legend">)", legend,
      R"(</span></figcaption><div><svg class="plot" role="img" aria-label=")", chart.title, ": ", summary, R"(">)",
      valueAxis(top, chart.unit), timeAxis(starts, "few", 4), chart.wide ? timeAxis(starts, "many", 10) : "",
      R"(<svg class="bars)", starts.size() > 100 ? " dense" : "", R"(" viewBox="0 0 )", starts.size(), " ", kPlotHeight,
      R"(" preserveAspectRatio="none"><rect class="cursor" height="100%"/>)", plot, "</svg></svg></div></figure>\n");
}

Series seriesOf(const Panel& panel, std::size_t column) {
  Series series;
  for (const PanelRow& row : panel.rows) series.push_back(row.values[column].approximate());
  return series;
}

template <typename Combine>
Series combined(Series series, const Series& other, Combine combine) {
  std::ranges::transform(series, other, series.begin(), combine);
  return series;
}

double percentOf(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

// Describes the bucket with the most errors. The rate would mislead, as one error in an idle hour is not an outage.
std::string worstPeriod(const Series& errors, const Series& all, std::string_view name, const BucketTimes& times,
                        bool isPart) {
  const auto worst = static_cast<std::size_t>(std::ranges::max_element(errors) - errors.begin());
  if (errors[worst] == 0) return concat("no ", name, isPart ? " in the part that is shown" : "");
  return concat("most ", name, ": ", readableNumber(errors[worst], Unit::kNone), " of ",
                readableNumber(all[worst], Unit::kNone), ", ", timeOfPeak(errors, times));
}

std::vector<Chart> chartsOf(const Panel& timeline, const BucketTimes& times) {
  const Series all = seriesOf(timeline, 0);
  std::vector<Chart> charts = {{timeline.measures[0].title, Unit::kNone, {{"requests", all}}, /*wide=*/true}};
  for (std::size_t column = 1; column < timeline.measures.size(); ++column) {
    const Measure& measure = timeline.measures[column];
    if (measure.role == Measure::Role::kPlain)
      charts.push_back({measure.title, measure.unit, {{measure.name, seriesOf(timeline, column)}}});
  }
  const std::optional<std::size_t> warningColumn = timeline.column(Measure::Role::kWarnings);
  const std::optional<std::size_t> errorColumn = timeline.column(Measure::Role::kErrors);
  if (!warningColumn || !errorColumn) return charts;
  const Series errors = seriesOf(timeline, *errorColumn);
  const Series both = combined(seriesOf(timeline, *warningColumn), errors, std::plus());
  const std::string_view name = timeline.measures[*errorColumn].title;
  charts[0].layers.push_back({"s4", both, timeline.measures[*warningColumn].title});
  charts[0].layers.push_back({"s5", errors, name});
  charts.push_back({.title = "Error rate",
                    .unit = Unit::kPercent,
                    .layers = {{"s5", combined(errors, all, percentOf)}},
                    .summary = worstPeriod(errors, all, lowerCase(name), times, timeline.period.has_value())});
  return charts;
}

constexpr std::size_t kDays = 7;
constexpr std::size_t kHours = 24;
constexpr int kShades = 8;  // The style sheet defines shade0, for no records, up to shade8.

// The mean for each (weekday, hour). An hour that the log does not cover has no entry, which differs from a mean of 0.
using Week = std::map<std::pair<std::size_t, std::size_t>, Decimal>;

// Returns the day of the week, with 0 for Monday.
std::size_t weekdayIndex(absl::CivilSecond time) { return static_cast<std::size_t>(absl::GetWeekday(time)); }

std::string weekdayName(std::size_t index) {
  constexpr absl::CivilDay kMonday(2001, 1, 1);
  return readableTime(kMonday + static_cast<absl::civil_diff_t>(index), "%a");
}

// Computes the means to six decimal places, as `avg` does.
Week meansOf(const Panel& hours) {
  constexpr Decimal kMillionth = kDecimalOne / 1'000'000;
  Week week;
  Week counts;
  for (const PanelRow& row : hours.rows) {
    const std::pair cell(weekdayIndex(row.key.wallClock), static_cast<std::size_t>(row.key.wallClock.hour()));
    week[cell] += row.records();
    ++counts[cell];
  }
  for (auto& [cell, mean] : week) mean = divideRounding(mean, counts[cell] * kMillionth) * kMillionth;
  return week;
}

std::string hourName(std::size_t hour) { return concat(hour < 10 ? "0" : "", hour); }

std::string meanText(Decimal mean) { return readableNumber(toDouble(mean), Unit::kNone); }

// Maps a mean to a shade. The scale spans the nonzero means, without the lowest and highest twentieth. So differences
// show on a site that is always busy, and a few unusual hours, such as the log's first, do not flatten the rest.
class ShadeScale {
 public:
  explicit ShadeScale(const Week& week) {
    std::vector<Decimal> means;
    for (const auto& [cell, mean] : week) {
      if (mean > 0) means.push_back(mean);
    }
    std::ranges::sort(means);
    std::size_t trimmed = means.size() / 20;
    if (means.at(trimmed) == means.at(means.size() - 1 - trimmed)) trimmed = 0;
    least_ = means.at(trimmed);
    most_ = means.at(means.size() - 1 - trimmed);
  }

  [[nodiscard]] int shadeOf(Decimal mean) const {
    if (mean == 0) return 0;
    if (mean < least_ || mean > most_) return mean < least_ ? 1 : kShades;
    return least_ == most_ ? kShades / 2
                           : 1 + static_cast<int>(divideRounding((mean - least_) * (kShades - 1), most_ - least_));
  }

  [[nodiscard]] std::string legend() const {
    std::string html = concat(R"(<p class="scale">≤ )", meanText(least_));
    for (int shade = 1; shade <= kShades; ++shade) html += concat(R"(<i class="shade)", shade, R"("></i>)");
    return concat(html, "≥ ", meanText(most_), "</p>");
  }

 private:
  Decimal least_ = 0;
  Decimal most_ = 0;
};

}  // namespace

std::string timelineCharts(const Panel& timeline, bool logSpansYears) {
  const std::vector<absl::CivilSecond> starts = bucketStarts(timeline);
  const BucketTimes times{starts, bucketLayout(starts, logSpansYears)};
  std::string html = R"(<div class="charts">)";
  for (const Chart& chart : chartsOf(timeline, times)) html += draw(chart, times);
  return html + "</div>";
}

std::string heatMap(const Panel& hours, std::string_view record) {
  const Week week = meansOf(hours);
  const ShadeScale scale(week);
  std::string html = R"(<table class="heat"><thead><tr><th></th>)";
  for (std::size_t hour = 0; hour < kHours; hour += 3) html += concat(R"(<th colspan="3">)", hourName(hour), "</th>");
  html += "</tr></thead><tbody>\n";
  for (std::size_t day = 0; day < kDays; ++day) {
    html += concat("<tr><th>", weekdayName(day), "</th>");
    for (std::size_t hour = 0; hour < kHours; ++hour) {
      const auto found = week.find({day, hour});
      html += found == week.end() ? "<td></td>"
                                  : concat(R"(<td class="shade)", scale.shadeOf(found->second), R"(" data-value=")",
                                           decimalText(found->second), R"(" title=")", weekdayName(day), " ",
                                           hourName(hour), ":00: ", meanText(found->second), " ", record,
                                           found->second == kDecimalOne ? "" : "s", R"( on average"></td>)");
    }
    html += "</tr>\n";
  }
  return concat(html, "</tbody></table>", scale.legend());
}

}  // namespace logmill

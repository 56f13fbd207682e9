#include "report/html/charts.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "report/html/formatting.h"
#include "report/html/time_axis.h"
#include "value/column.h"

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

std::string timeAxis(std::span<const absl::CivilSecond> starts, std::string_view style, std::size_t mostTicks) {
  std::string svg;
  for (const TimeTick& tick : timeTicks(starts, mostTicks)) {
    const double position = (static_cast<double>(tick.bucket) + 0.5) / static_cast<double>(starts.size());
    svg += concat(R"(<svg class="tick )", style, R"(" x=")", rounded(position * 100, 2),
                  R"(%" y="100%"><line y2="4"/><text y="18">)", tick.label, "</text></svg>");
  }
  return svg;
}

// Names the first bucket that has the series' highest value, and says how many others have it too.
std::string timeOfPeak(const Series& series, std::span<const absl::CivilSecond> starts) {
  const auto peak = std::ranges::max_element(series);
  const auto ties = static_cast<std::uint64_t>(std::ranges::count(series, *peak) - 1);
  return concat(readableTime(starts.begin()[peak - series.begin()], bucketLayout(starts)),
                ties > 0 ? concat(", and in ", counted(ties, "later bucket")) : "");
}

std::string draw(const Chart& chart, std::span<const absl::CivilSecond> starts) {
  const Series& heights = chart.layers.front().heights;
  const auto peak = std::max_element(heights.begin(), heights.end());
  const double top = axisTop(*peak, chart.unit);
  std::string summary = chart.summary;
  if (summary.empty()) {
    summary =
        *peak <= 0 ? "none" : concat("peak ", readableNumber(*peak, chart.unit), ", ", timeOfPeak(heights, starts));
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
  std::transform(series.begin(), series.end(), other.begin(), series.begin(), combine);
  return series;
}

double percentOf(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

// Describes the bucket with the most errors. The rate would mislead, as one error in an idle hour is not an outage.
std::string worstPeriod(const Series& errors, const Series& all, std::string_view name,
                        std::span<const absl::CivilSecond> starts, bool isPart) {
  const auto worst = static_cast<std::size_t>(std::ranges::max_element(errors) - errors.begin());
  if (errors[worst] == 0) return concat("no ", name, isPart ? " in the part that is shown" : "");
  return concat("most ", name, ": ", readableNumber(errors[worst], Unit::kNone), " of ",
                readableNumber(all[worst], Unit::kNone), ", ", timeOfPeak(errors, starts));
}

std::vector<Chart> chartsOf(const Panel& timeline, std::span<const absl::CivilSecond> starts) {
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
                    .summary = worstPeriod(errors, all, lowerCase(name), starts, timeline.period.has_value())});
  return charts;
}

}  // namespace

std::string timelineCharts(const Panel& timeline) {
  const std::vector<absl::CivilSecond> starts = bucketStarts(timeline);
  std::string html = R"(<div class="charts">)";
  for (const Chart& chart : chartsOf(timeline, starts)) html += draw(chart, starts);
  return html + "</div>";
}

}  // namespace logmill

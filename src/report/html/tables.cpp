#include "report/html/tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/escapes.h"
#include "functions/mask.h"
#include "report/html/formatting.h"
#include "report/panels/timeline.h"
#include "value/column.h"

namespace logmill {
namespace {

constexpr std::size_t kVisibleRows = 10;  // The style sheet hides the rows after this many.
constexpr std::size_t kLongestKey = 2000;

// Decodes escapes such as %20 and \xD0\xB0. Returns `url` if the result is not UTF-8.
std::string decodedUrl(std::string_view url) {
  std::string text = percentDecoded(unescaped(url));
  return isUtf8(text) ? text : std::string(url);
}

// Returns an element that shows logged text. If a URL is shown decoded, `data-value` holds the text as it was logged.
std::string loggedText(std::string_view tag, std::string_view logged, bool isUrl, std::size_t mostBytes) {
  const std::string shown = isUrl ? decodedUrl(logged) : std::string(logged);
  return concat("<", tag, shown == logged ? "" : concat(R"( data-value=")", htmlText(logged, mostBytes), R"(")"), ">",
                htmlText(shown, mostBytes), "</", tag, ">");
}

// Returns the name of a three-digit HTTP status, or an empty string for a rare one. 444 and 499 are specific to nginx.
constexpr std::string_view statusName(std::string_view status) {
  constexpr auto kNames = std::to_array<std::string_view>({"101 Switching Protocols",
                                                           "200 OK",
                                                           "201 Created",
                                                           "202 Accepted",
                                                           "204 No Content",
                                                           "206 Partial Content",
                                                           "301 Moved Permanently",
                                                           "302 Found",
                                                           "303 See Other",
                                                           "304 Not Modified",
                                                           "307 Temporary Redirect",
                                                           "308 Permanent Redirect",
                                                           "400 Bad Request",
                                                           "401 Unauthorized",
                                                           "403 Forbidden",
                                                           "404 Not Found",
                                                           "405 Method Not Allowed",
                                                           "406 Not Acceptable",
                                                           "408 Request Timeout",
                                                           "409 Conflict",
                                                           "410 Gone",
                                                           "412 Precondition Failed",
                                                           "413 Content Too Large",
                                                           "414 URI Too Long",
                                                           "415 Unsupported Media Type",
                                                           "416 Range Not Satisfiable",
                                                           "421 Misdirected Request",
                                                           "422 Unprocessable Content",
                                                           "429 Too Many Requests",
                                                           "444 Closed Without Response",
                                                           "499 Client Closed Request",
                                                           "500 Internal Server Error",
                                                           "501 Not Implemented",
                                                           "502 Bad Gateway",
                                                           "503 Service Unavailable",
                                                           "504 Gateway Timeout"});
  for (const std::string_view name : kNames) {
    if (name.starts_with(status)) return name.substr(status.size() + 1);
  }
  return {};
}

// A table column that draws each route's p50, p95 and p99 on one logarithmic scale.
class LatencyPlot {
 public:
  // The plot draws nothing if the panel has no percentiles.
  explicit LatencyPlot(const Panel& panel) : median_(panel.column("p50")) {
    if (!median_ || panel.rows.empty()) return;
    constexpr int kHighestShown = 3;
    const double slowest = panel.rowsByMeasure.at("p99").front().values[*median_ + 2].approximate();
    while (highest_ < kHighestShown && slowest > std::pow(10, highest_)) ++highest_;
  }

  [[nodiscard]] std::string heading() const {
    if (!median_) return {};
    std::string html = R"(<td class="spread" title="The dot is p50, the bar ends at p95 and the line at p99"><svg>)";
    for (int power = kLowest; power <= highest_; ++power) {
      html += concat(R"(<text y="12" x=")", xPosition(std::pow(10, power)), R"(">)",
                     rounded(std::pow(10, power < 0 ? power + 3 : power), 0), power < 0 ? " ms" : " s", "</text>");
    }
    return html + "</svg></td>";
  }

  [[nodiscard]] std::string cell(const PanelRow& row) const {
    if (!median_) return {};
    const auto percentile = [&](std::size_t step) { return xPosition(row.values[*median_ + step].approximate()); };
    const auto lineTo = [&](std::string_view style, std::size_t step) {
      return concat(R"(<line class=")", style, R"(" y1="8" y2="8" x1=")", percentile(0), R"(" x2=")", percentile(step),
                    R"("/>)");
    };
    return concat(R"(<td class="spread"><svg>)", lineTo("p99", 2), lineTo("p95", 1), R"(<circle r="4" cy="8" cx=")",
                  percentile(0), R"("/></svg></td>)");
  }

 private:
  [[nodiscard]] std::string xPosition(double seconds) const {
    const double power = std::log10(std::clamp(seconds, std::pow(10, kLowest), std::pow(10, highest_)));
    return rounded(100 * (power - kLowest) / (highest_ - kLowest), 1) + "%";
  }

  std::optional<std::size_t> median_;  // The column of p50. The columns of p95 and p99 follow it.
  // The ends of the scale, as powers of ten of a second.
  static constexpr int kLowest = -3;
  int highest_ = 0;
};

class Table {
 public:
  Table(const Panel& panel, const TableTimes& times)
      : panel_(panel), times_(times), latency_(panel), hasShares_(panel.sortedTotal && !panel.by.empty()) {}

  // Returns the table up to its body. The classes "wider" and "widest" put numbers under their key on a narrow screen.
  [[nodiscard]] std::string start(std::string_view style) const {
    const auto columns = std::ranges::count_if(panel_.measures, &Measure::isColumn);
    std::string html =
        concat(R"(<div class="rows"><table class=")", style, columns > 3 ? " widest" : (columns > 2 ? " wider" : ""),
               R"("><thead><tr><th>)", panel_.keyTitle, "</th>");
    for (const Measure& measure : panel_.measures) {
      if (!measure.isColumn()) continue;
      const auto ranked = panel_.rowsByMeasure.find(measure.name);
      const bool isOfRows = ranked == panel_.rowsByMeasure.end() || panel_.sort.starts_with(measure.name);
      const std::size_t depth = (isOfRows ? panel_.rows : ranked->second).size();
      html += concat(R"(<th data-name=")", measure.name, hasAllRows() ? "" : concat(R"(" data-top=")", depth),
                     panel_.sort.starts_with(measure.name) ? R"(" data-sorted=")" : "", R"(">)", measure.title, "</th>",
                     hasShares_ && &measure == panel_.measures.data() ? R"(<th class="share">Share</th>)" : "");
    }
    return concat(html, latency_.heading(), "</tr></thead>\n<tbody>");
  }

  [[nodiscard]] bool hasAllRows() const { return panel_.by.empty() || panel_.rows.size() == panel_.totalRows; }

  [[nodiscard]] std::string valueCells(const PanelRow& row) const {
    std::string html;
    for (std::size_t at = 0; at < row.values.size(); ++at) {
      const PanelValue& value = row.values[at];
      if (!panel_.measures[at].isColumn()) continue;
      html += concat(R"(<td data-value=")", value.text,
                     value.tag == Tag::kTime ? concat(R"(" data-title=")", panel_.measures[at].title) : "", R"(">)",
                     value.tag == Tag::kTime
                         ? readableTime(value.wallClock, times_.spanYears ? "%-d %b %Y %H:%M" : "%-d %b %H:%M")
                         : readableValue(value, panel_.measures[at].unit),
                     "</td>");
      if (at > 0 || !hasShares_) continue;
      html +=
          concat(R"(<td class="share">)",
                 readableNumber(100 * value.approximate() / panel_.sortedTotal.value_or(1), Unit::kPercent), "</td>");
    }
    return html + latency_.cell(row);
  }

  [[nodiscard]] std::string keyCell(const PanelRow& row, double largest) const {
    const std::string& key = row.key.text;
    std::string style;
    std::string text = loggedText("bdi", key, showsUrls(), kLongestKey);
    if (row.key.tag == Tag::kTime) {
      text = concat(R"(<bdi data-value=")", key, R"(">)", readableTime(row.key.wallClock, "%a %-d %b %Y"), "</bdi>");
    } else if (row.key.tag == Tag::kMissing) {
      text += " <i>unknown</i>";
    } else if (panel_.by == "status" && key.size() == 3 && isDigits(key)) {
      style = concat(R"( class="s)", key.front(), R"(")");
      text += concat(" <i>", statusName(key), "</i>");
    }
    if (isOfPatterns()) text = patternText(row);
    if (const auto remark = panel_.column(Measure::Role::kRemark); remark && row.values[*remark].tag != Tag::kMissing) {
      text += concat("<small>", panel_.measures[*remark].title, " ",
                     loggedText("bdi", row.values[*remark].text, /*isUrl=*/true, kLongestHtmlText), "</small>");
    }
    return concat("<th", style, row.level == "warn" ? R"(><svg class="s4">)" : "><svg>", R"(<rect width=")",
                  rounded(100 * row.values.front().approximate() / largest, 1), R"(%"/></svg><span>)", text,
                  "</span></th>");
  }

  [[nodiscard]] std::string row(const PanelRow& row, double largest, std::string_view attributes) const {
    return concat(
        "<tr", attributes,
        isOfPatterns() ? concat(R"( data-where=")", htmlText(conditionsOf(panel_, row), kNotFound), R"(")") : "", ">",
        keyCell(row, largest), valueCells(row), "</tr>\n");
  }

  [[nodiscard]] bool showsUrls() const { return panel_.keyTitle == "Path" || panel_.keyTitle == "Route"; }
  [[nodiscard]] bool isOfPatterns() const { return panel_.keyTitle == "Pattern"; }

 private:
  // The level and the mark for a new kind come first. The exception at the pattern's end gets a line of its own.
  [[nodiscard]] std::string patternText(const PanelRow& row) const {
    const std::string_view pattern = row.key.text;
    const std::size_t exception = std::min(pattern.find(kExceptionMark), pattern.size());
    const std::optional<std::size_t> first = panel_.column("first");
    const bool isNew = first && times_.newAfter && instantOf(row.values[*first].number) > *times_.newAfter;
    return concat(row.level.empty() ? ""
                                    : concat(R"(<b class="tag level )", row.level == "warn" ? "s4" : "s5", R"(">)",
                                             htmlText(row.level), "</b>"),
                  isNew ? R"(<b class="tag new" title="Not seen in the first half of the period">new</b>)" : "",
                  "<bdi>", htmlText(pattern.substr(0, exception), kLongestKey),
                  exception < pattern.size()
                      ? concat("<small>", htmlText(pattern.substr(exception), kLongestKey), "</small>")
                      : "",
                  "</bdi>");
  }

  const Panel& panel_;
  const TableTimes& times_;
  LatencyPlot latency_;
  bool hasShares_;
};

// Returns the control that shows the remaining rows. The page's script keeps both of its counts up to date.
std::string expandControl(const Panel& panel) {
  if (panel.totalRows <= kVisibleRows) return {};
  const auto part = [&](std::size_t count) {
    return concat("<span>", withThousands(count), " of ", withThousands(panel.totalRows), "</span>");
  };
  return concat(R"(<details class="unfold" data-total=")", panel.totalRows, R"("><summary>)", part(kVisibleRows),
                part(panel.rows.size()), "</summary></details>");
}

}  // namespace

std::string rankingTable(const Panel& panel, const TableTimes& times) {
  if (panel.rows.empty()) return concat(R"(<p class="empty">)", panel.whenEmpty, "</p>");
  const Table table(panel, times);
  const double largest = std::max(1.0, busiestOf(panel.rows).values.front().approximate());
  // With these, the page's script makes the commands that find a key and that print a row's records.
  const std::string_view key = keyExpressionOf(panel);
  const std::string searched = table.showsUrls() ? concat("urldecode(unescape(", key, "))") : std::string(key);
  std::string html =
      concat(R"(<div class="list" data-key=")", htmlText(searched),
             table.isOfPatterns() ? concat(R"(" data-end=")", htmlText(panel.commandEnd, kNotFound)) : "", R"(">)",
             expandControl(panel), table.start("ranking"));
  std::set<std::pair<std::string_view, std::string_view>> keys;
  for (const PanelRow& row : panel.rows) {
    keys.emplace(row.key.text, row.level);
    html += table.row(row, largest, "");
  }
  for (const auto& [name, ranked] : panel.rowsByMeasure) {
    for (const PanelRow& row : ranked) {
      if (keys.emplace(row.key.text, row.level).second) html += table.row(row, largest, " hidden");
    }
  }
  return html + "</tbody></table></div></div>";
}

std::string timelineTable(const Panel& timeline, const TableTimes& times) {
  const std::vector<absl::CivilSecond> starts = bucketStarts(timeline);
  const std::string_view layout = bucketLayout(starts, times.spanYears);
  const Table table(timeline, times);
  std::string html = concat(R"(<details class="buckets"><summary>As a table</summary>)", table.start("series"));
  for (std::size_t at = 0; at < starts.size(); ++at) {
    const PanelRow& row = timeline.rows[at];
    html += concat(R"(<tr><th><bdi data-value=")", row.key.text, R"(">)", readableTime(starts[at], layout),
                   "</bdi></th>", table.valueCells(row), "</tr>\n");
  }
  return html + "</tbody></table></div></details>";
}

}  // namespace logmill

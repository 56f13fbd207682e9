#include "report/html/page.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>

#include "base/counters.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "report/html/assets.h"
#include "report/html/charts.h"
#include "report/html/formatting.h"
#include "report/html/tables.h"
#include "value/column.h"
#include "value/level.h"

namespace logmill {
namespace {

// The command is not truncated here, because the code that builds it already limits its length.
std::string commandLine(std::string_view command) {
  return concat(R"(<footer class="command"><code>)", htmlText(command, kNotFound), "</code></footer>");
}

std::string card(std::string_view id, std::string_view title, std::string_view note, std::string_view body,
                 std::string_view command) {
  return concat(R"(<section class="card" id=")", id, R"("><header><h2>)", title, "</h2><p>", note, "</p></header>\n",
                body, commandLine(command), "</section>\n");
}

std::string figures(const Panel& panel, const ReportContent& content) {
  std::string html = concat(R"(<section class="card" id=")", panel.id, R"("><dl>)");
  for (const Measure& measure : panel.measures) {
    if (!measure.isColumn()) continue;
    const PanelValue& value = panel.total(measure.name);
    html += concat("<div><dt>", measure.title, measure.name == "views" && !content.includesBots ? " by people" : "",
                   "</dt><dd", measure.role == Measure::Role::kErrors && value.number > 0 ? R"( class="bad")" : "",
                   R"( data-name=")", measure.name, R"(" data-value=")", value.text, R"(">)",
                   readableValue(value, measure.unit), "</dd></div>\n");
  }
  return concat(html, "</dl>", commandLine(panel.command), "</section>\n");
}

constexpr std::string_view kDayAndTime = "%a %-d %b %Y, %H:%M";

std::string timeElement(Instant instant, std::string_view layout, const Zone& zone) {
  return concat(R"(<time datetime=")", zone.format(instant), R"(">)", readableTime(zone.wallClock(instant), layout),
                "</time>");
}

std::string periodText(const ReportContent& content) {
  if (!content.period) return {};
  const Zone& zone = content.zone;
  const Instant first = content.period->start;
  const Instant last = content.period->end - kMicrosPerSecond;
  const bool oneDay = absl::CivilDay(zone.wallClock(first)) == absl::CivilDay(zone.wallClock(last));
  return concat(timeElement(first, kDayAndTime, zone), " to ", timeElement(last, oneDay ? "%H:%M" : kDayAndTime, zone),
                " (", htmlText(zone.name()), ")");
}

std::string outliersText(const ReportContent& content) {
  const Bucket period = content.period.value_or(Bucket());
  std::vector<std::string> ends;
  if (const PanelValue& first = content.totals.total("first"); instantOf(first.number) < period.start)
    ends.push_back(concat("as early as ", readableTime(first.wallClock, "%-d %b %Y")));
  if (const PanelValue& last = content.totals.total("last"); instantOf(last.number) >= period.end)
    ends.push_back(concat("as late as ", readableTime(last.wallClock, "%-d %b %Y")));
  return concat(counted(content.outliers, content.record), " far outside this period, ", join(ends, " and "),
                ": counted, but not in the charts of time");
}

// Says when the first error came. That is known only if the rows hold every kind of error, which they list first.
std::string firstErrorText(const Panel& problems, const ReportContent& content) {
  const std::optional<std::size_t> first = problems.column("first");
  const auto isError = [](const PanelRow& row) { return levelOf(row.level) >= Level::kError; };
  const auto end = std::ranges::partition_point(problems.rows, isError);
  if (!first || end == problems.rows.begin() ||
      (end == problems.rows.end() && problems.rows.size() < problems.totalRows))
    return {};
  const PanelRow& earliest = *std::ranges::min_element(problems.rows.begin(), end, {},
                                                       [&](const PanelRow& row) { return row.values[*first].number; });
  return concat("Errors began at ",
                timeElement(instantOf(earliest.values[*first].number), "%H:%M:%S on %A %-d %B %Y", content.zone),
                ", with <bdi>", htmlText(earliest.key.text), "</bdi>");
}

TableTimes tableTimesOf(const ReportContent& content) {
  if (!content.period) return {};
  return {.spanYears = content.totals.total("first").wallClock.year() != content.totals.total("last").wallClock.year(),
          .newAfter = std::midpoint(content.period->start, content.period->end)};
}

std::string panelCard(const Panel& panel, const ReportContent& content) {
  if (panel.view == Panel::View::kFigures) return figures(panel, content);
  if (panel.view == Panel::View::kTimeline)
    return card(panel.id, panel.title, panel.note,
                timelineCharts(panel, tableTimesOf(content).spanYears) + timelineTable(panel, tableTimesOf(content)),
                panel.command);
  if (panel.view == Panel::View::kHeatMap) {
    return card(panel.id, panel.title, concat("Mean ", content.record, "s in an hour, by weekday"),
                heatMap(panel, content.record), panel.command);
  }
  const std::string finding = panel.id == "problems" ? firstErrorText(panel, content) : panel.highlight;
  return card(panel.id, panel.title, panel.note,
              concat(finding.empty() ? "" : concat(R"(<p class="finding">)", finding, "</p>"),
                     rankingTable(panel, tableTimesOf(content))),
              panel.command);
}

// Returns the cards of the panels in `ids` that this report has. They appear side by side where there is room.
std::string band(const ReportContent& content, std::string_view ids) {
  std::string cards;
  for (const std::string_view id : split(ids, ' ')) {
    const auto panel = std::ranges::find(content.panels, id, &Panel::id);
    if (panel != content.panels.end()) cards += panelCard(*panel, content);
  }
  return cards.empty() ? "" : concat(R"(<div class="band">)", cards, "</div>\n");
}

// The reasons for dropping a line, in the order of Verdict.
constexpr std::array<std::string_view, kDropReasons> kDropsInWords = {
    "the line is too long",        "the line does not fit its file's format", "the row has too many columns",
    "the row has too few columns", "a field that is needed is empty",         "a number cannot be read",
    "the time cannot be read",     "the text is not in the file's encoding"};

std::string accountingRow(std::string_view name, std::uint64_t count, std::uint64_t lines, std::string_view remark) {
  const double percent = lines == 0 ? 0 : 100 * static_cast<double>(count) / static_cast<double>(lines);
  return concat("<tr><th>", name, R"(</th><td data-value=")", count, R"(">)", withThousands(count),
                R"(</td><td class="share">)", readableNumber(percent, Unit::kPercent), R"(</td><td class="remark">)",
                remark, "</td></tr>\n");
}

// Returns the table that says what happened to every line of the input.
std::string accountingTable(const Account& account) {
  const Counters& counters = account.counters;
  const std::uint64_t lines = counters.lines();
  std::string html =
      concat(R"(<table class="account"><tbody>)",
             accountingRow("used", counters[Verdict::kUsed], lines, "Counted in this report"),
             accountingRow("filtered", counters[Verdict::kFiltered], lines, "Left out by a condition or time range"),
             accountingRow("skipped", counters[Verdict::kSkipped], lines,
                           "Blank lines, headers, comments, and the further lines of a record"));
  if (counters.dropped() == 0) html += accountingRow("dropped", 0, lines, "Lines that could not be read");
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    if (counters.byVerdict[reason] == 0) continue;
    std::string remark = concat("Dropped: ", kDropsInWords[reason]);
    if (const std::optional<FirstDrop>& first = account.firstDrops[reason]) {
      remark += concat(". See <bdi>", htmlText(first->file), ":", first->dropped.line, "</bdi>");
    }
    html += accountingRow(kVerdictNames[reason], counters.byVerdict[reason], lines, remark);
  }
  return html + "</tbody></table>";
}

std::string accountingCard(const ReportContent& content) {
  const Counters& counters = content.account.counters;
  const std::string note = concat(counted(counters.lines(), "line"), " in ",
                                  content.isOfAllRuns ? "all runs of this state" : counted(counters.files, "file"),
                                  ", ", readableSize(static_cast<double>(counters.bytes)));
  return card("lines", "Lines read", note, accountingTable(content.account), content.accountCommand);
}

std::string notices(const ReportContent& content) {
  const Counters& counters = content.account.counters;
  const auto warning = [](std::string_view text) { return concat(R"(<li class="dot s4">)", text, "</li>"); };
  std::string html;
  if (!content.filter.empty()) html += concat("<li>Only <code>", htmlText(content.filter), "</code></li>");
  if (counters.dropped() > 0) html += warning(concat(counted(counters.dropped(), "line"), " dropped"));
  if (content.includesBots) html += warning("Bots are included: the log has no user agents to tell them by");
  for (const std::string& hint : content.hints) html += warning(htmlText(hint));
  if (content.outliers > 0) html += warning(outliersText(content));
  if (content.totals.rows.front().records() == 0) html += warning(concat("No ", content.record, "s to show"));
  return html;
}

std::string alert(std::string_view heading, std::span<const std::string> messages) {
  constexpr std::size_t kMostShown = 10;
  if (messages.empty()) return {};
  std::string html = concat(R"(<div class="alert" role="alert"><b>)", heading, "</b><ul>");
  for (const std::string& message : messages.first(std::min(messages.size(), kMostShown)))
    html += concat("<li><bdi>", htmlText(message), "</bdi></li>");
  if (messages.size() > kMostShown)
    html += concat("<li>and ", withThousands(messages.size() - kMostShown), " more</li>");
  return html + "</ul></div>\n";
}

std::string colophon(const ReportContent& content) {
  std::string html =
      concat("Made by logmill. Nothing is sampled or estimated, and the command under each panel prints its numbers",
             content.isOfAllRuns ? ", for the logs that are still there." : ".");
  if (std::ranges::count(content.panels, "visits", &Panel::id) > 0) {
    html += concat(" A client is an address. A visitor is an address",
                   content.includesBots ? "" : " with an agent that is no bot",
                   ", and a visit ends with a pause of over 30 minutes.");
    if (!content.filter.empty()) html += " A visit counts if its first page passes the filters.";
  }
  for (const auto& [text, url] : content.credits)
    html += concat(R"( <a rel="noreferrer" href=")", url, R"(">)", text, "</a>.");
  return html;
}

std::string pageAround(const ReportContent& content, const std::string& notices, const std::string& panels,
                       const std::string& colophon) {
  const std::string kind(content.kind.empty() ? "Report" : content.kind);
  const std::string source = htmlText(content.source);
  const std::string title = htmlText(content.title);
  const std::string made =
      concat(R"(<span id="made")", content.reloads ? R"( data-reload-seconds="5">)" : ">", "Made ",
             timeElement(content.made / kMicrosPerSecond * kMicrosPerSecond, "%a %-d %b %Y, %H:%M:%S", content.zone),
             content.reloads ? ", and kept current" : "", "</span>");
  // All slots are replaced in one pass, so a slot's name in a log's text stays as it is.
  return absl::StrReplaceAll(std::string(kReportTemplate),
                             {{"{{title}}", title.empty() ? concat(kind, ": ", source) : title},
                              {"{{kind}}", kind},
                              {"{{heading}}", title.empty() ? source : title},
                              {"{{period}}", periodText(content)},
                              {"{{made}}", made},
                              {"{{notices}}", notices},
                              {"{{panels}}", panels},
                              {"{{colophon}}", colophon}});
}

}  // namespace

std::string waitingPage(const ReportContent& content) {
  return pageAround(content, R"(<li class="dot s4">No records to show yet</li>)", "", "Made by logmill.");
}

std::string reportPage(const ReportContent& content) {
  std::string panels =
      concat(alert("These numbers are incomplete: some input could not be read.", content.account.failures),
             alert("Read these numbers with care.", content.warnings), band(content, "visits"),
             figures(content.totals, content));
  for (const std::string_view ids :
       {"timeline", "problems", "patterns", "days", "statuses levels hours", "pages entries", "referrers not-found",
        "countries networks", "assets server-errors", "latency", "clients bots", "browsers systems",
        "sources programs"})
    panels += band(content, ids);
  return pageAround(content, notices(content), panels + accountingCard(content), colophon(content));
}

}  // namespace logmill

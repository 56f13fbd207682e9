#include "report/report.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/schema.h"
#include "functions/url.h"
#include "plan/expression.h"
#include "plan/scan_options.h"
#include "query/planner.h"
#include "query/syntax/context.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/units.h"
#include "report/panels/panel.h"
#include "report/shell_words.h"

namespace logmill {
namespace {

constexpr std::size_t kLargestPage = 1'000'000;

// States store these numbers, so they must not change.
enum LogKind : std::uint8_t { kWeb = 1, kWebWithoutTime, kApplication, kApplicationWithoutTime };

Preset presetFor(LogKind kind) {
  const bool isWeb = kind < kApplication;
  return {
      .suits = SchemaTest{.isWebLog = isWeb, .hasTime = kind == kWeb || kind == kApplication, .hasMessages = !isWeb},
      .needsWebLog = isWeb,
      .isFallback = !isWeb,
      .id = 5,
      .variant = kind};
}

// The fields of a web log that --set makes, other than the time.
std::vector<std::string_view> webFieldsSetIn(const ParsedQuery& query) {
  std::vector<std::string_view> fields;
  for (const std::string_view word : kWebWords) {
    if (word != "time" && query.scan.definitions.find(word)) fields.push_back(word);
  }
  return fields;
}

// Parses the options that all panels share. --every is checked and then removed, since only the timeline uses it.
ReportQueries queriesFor(QuerySpec text, const OptionFiles& files) {
  if (text.tz.empty()) text.tz = "local";
  if (!text.every.empty()) parseSpan("--every", std::exchange(text.every, ""));
  ParsedQuery query = parseQuery(std::move(text), files);
  const bool setsWebField = !webFieldsSetIn(query).empty();
  query.scan.isTakenAsWebLog = [setsWebField](const Schema& schema) {
    return setsWebField ||
           (schema.logs("path") && schema.logs("status") && !SchemaTest{.hasMessages = true}.holdsFor(schema));
  };
  return {query, withDefaultVisits(query)};
}

std::vector<std::string> sitesIn(std::string_view list) {
  std::vector<std::string> sites;
  Arena arena;
  for (const std::string_view item : list.empty() ? std::vector<std::string_view>() : split(list, ',')) {
    std::string_view site = urlSite(trim(item), arena);
    consume(site, "*");
    consume(site, ".");
    const auto isOfName = [](char c) { return isLetter(c) || isDigit(c) || isAmong(c, ".-_"); };
    if (site.empty() || !std::ranges::all_of(site, isOfName))
      failUsage(concat("--site: ", quote(item), " is not a domain such as example.com, in ASCII as a referer has it"));
    sites.emplace_back(site);
  }
  std::ranges::sort(sites);
  return sites;
}

void removeWhatNeedsTime(Catalog& catalog) {
  const auto hasField = [](std::string_view field) { return field != "time"; };
  catalog.totals.fitToFields(hasField);
  std::vector<PanelSpec> all = std::exchange(catalog.others, {});
  for (PanelSpec& panel : all) {
    if (panel.fitToFields(hasField)) catalog.others.push_back(std::move(panel));
  }
  std::erase_if(catalog.requirements, [](const auto& requirement) { return requirement.second == "time"; });
}

}  // namespace

QueryCommand reportCommand() {
  return {.name = "report",
          .presets = {presetFor(kWeb), presetFor(kWebWithoutTime), presetFor(kApplication),
                      presetFor(kApplicationWithoutTime)},
          .need =
              "a web log, or an application's log with levels or messages; --log-format reads a web log in a format of "
              "your own",
          .mayLackFields = true};
}

Report::Report(ReportRequest request)
    : request_(std::move(request)),
      sites_(sitesIn(request_.spec.site)),
      queries_(queriesFor(request_.spec, request_.optionFiles)) {
  window_ = {query().filter.since, query().filter.until};
  request_.inputWords.insert(request_.inputWords.end(), {"--tz", query().context.zone.name()});
}

std::string Report::identity() const {
  return concat(" zone ", query().context.zone.name(), " every ", request_.spec.every, " sites ", join(sites_, ","));
}

void Report::start(Job& job, std::vector<Observer> observers, AggregateConsumer::TimeRange window) {
  const std::uint8_t kind = job.preset().variant;
  catalog_ = kind < kApplication ? webCatalog(sites_) : applicationCatalog();
  if (kind == kWebWithoutTime || kind == kApplicationWithoutTime) removeWhatNeedsTime(catalog_);
  // An application's times seldom have an offset, and the reader of the page may be in another zone.
  if (kind == kApplication && request_.spec.inputTz.empty())
    request_.inputWords.insert(request_.inputWords.end(), {"--input-tz", Zone::named("local").name()});
  for (const std::string_view field : webFieldsSetIn(query()))
    catalog_.requirements.emplace_back(concat("coalesce(", field, ",0)"), "");

  ParseContext context = query().context;
  std::vector<Expression> required;
  required.reserve(catalog_.requirements.size());
  for (const auto& [text, field] : catalog_.requirements)
    required.push_back(parseWholeExpression({"--require", text}, context));
  ReportAggregates& aggregates = aggregates_.emplace(queries_, catalog_, request_.spec.every, job.budget(), window);
  job.start(aggregates.consumers(), std::move(observers), std::move(required), aggregates.tables());
}

void Report::slideTo(const Period& window) { aggregates_.value().slideTo(window_ = window); }

// Returns the filter options for a printed command. An age becomes an exact time, since the reader may run the command
// on another day, and in another zone.
std::vector<std::string> Report::filterWords(std::optional<Bucket> period) const {
  std::vector<std::string> words = request_.filterWords;
  const auto addBound = [&](const std::string& option, const std::string& typed, std::optional<Instant> instant) {
    const bool isAsTyped = !period && !query().movesWithPresent;
    if (instant) words.insert(words.end(), {option, isAsTyped ? typed : query().context.zone.format(*instant)});
  };
  addBound("--since", request_.spec.since, period ? period->start : window_.since);
  addBound("--until", request_.spec.until, period ? period->end : window_.until);
  return words;
}

// Gives each panel its command. The shared requirements appear as --require only if they may have dropped a record.
void Report::addCommands(ReportContent& content) const {
  std::vector<std::string> shared = request_.inputWords;
  const Counters& counters = content.account.counters;
  const bool droppedValues =
      std::ranges::any_of(std::array{Verdict::kBlankField, Verdict::kBadNumber, Verdict::kBadTime, Verdict::kBadText},
                          [&](Verdict reason) { return counters[reason] > 0; });
  for (const auto& [text, field] : catalog_.requirements) {
    if (droppedValues && (field == "time" || field.empty() || counters[Verdict::kBadNumber] > 0))
      shared.insert(shared.end(), {"--require", text});
  }
  const std::string files = shellFiles(request_.files);
  const auto endingOf = [&](const Panel& panel) {
    std::vector<std::string> options = filterWords(panel.period);
    options.insert(options.end(), shared.begin(), shared.end());
    return concat(" ", shellOptions(options), " ", files);
  };
  content.totals.command = panelCommand(content.totals) + endingOf(content.totals);
  content.accountCommand =
      concat(panelCommand(content.totals), " -o /dev/null --counters /dev/stdout", endingOf(content.totals));
  for (Panel& panel : content.panels)
    panel.command = concat(panelCommand(panel), endingOf(panel),
                           panel.view == Panel::View::kHeatMap ? meansCommand(query().context.zone) : "");
}

std::string Report::page(Job& job, const Diagnostics& diagnostics, bool isLast) {
  ReportResult result = aggregates_.value().result(isLast);
  const auto hasField = [&](std::string_view field) {
    // A duration cannot be shown without its unit.
    if (field == "duration" && result.hasDurationsWithoutUnit) return false;
    return field == "time" ? result.period.has_value() : result.fields.total(field).number > 0;
  };
  ReportContent content{
      .kind = catalog_.kind,
      .record = catalog_.record,
      .title = request_.title,
      .source = request_.files == std::vector<std::string>{"-"} ? "standard input" : shellFiles(request_.files),
      .filter = shellWords(filterWords(std::nullopt)),
      .zone = query().context.zone,
      .period = result.period,
      .outliers = result.outliers,
      .totals = std::move(result.totals),
      .account = job.account(),
      .isOfAllRuns = job.state() != nullptr,
      .warnings = diagnostics.warnings};
  if (job.state() != nullptr) {
    content.account.counters += job.state()->earlierCounters();
    // The totals lack lost lines for good, so every later page tells of them.
    if (std::string losses = job.state()->checkpoints().earlierLosses(); !losses.empty())
      content.warnings.push_back(std::move(losses));
  }
  for (const MissingField& missing : diagnostics.missingFields) content.warnings.push_back(missing.warning);
  content.totals.fitRowsToFields(hasField);
  for (Panel& panel : result.panels) {
    if (!panel.fitRowsToFields(hasField)) continue;
    if (panel.id == "referrers" && sites_.empty() && !hasField("host"))
      panel.note = "Links that brought people to a page. The log has no host, so give --site to leave out your own";
    if (panel.id == "countries" || panel.id == "networks") content.credits = query().scan.geoIp->credits();
    content.panels.push_back(std::move(panel));
  }

  // The tables get as many rows as fit.
  std::string html;
  for (const std::size_t mostRows : {kMostRanked, 700UL, 500UL, 350UL, 250UL, 150UL, 100UL, 50UL, 25UL, 10UL}) {
    for (Panel& panel : content.panels) panel.cutTo(mostRows);
    addCommands(content);
    if ((html = reportPage(content)).size() < kLargestPage) break;
  }
  return html;
}

}  // namespace logmill

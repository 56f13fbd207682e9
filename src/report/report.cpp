#include "report/report.h"

#include <absl/time/clock.h>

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
#include "value/address.h"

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
    const auto isOfName = [](char c) { return isAlphanumeric(c) || isAmong(c, ".-_"); };
    if (site.empty() || !std::ranges::all_of(site, isOfName))
      failUsage(concat("--site: ", quote(item),
                       " is not a domain such as example.com; write a non-ASCII domain in Punycode (xn--...)"));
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

// Whether a few private addresses make nearly all requests, or one address of any kind makes all of many.
bool areBehindProxy(const Panel& clients) {
  constexpr std::size_t kMostProxies = 4;
  constexpr double kFewestRequests = 10;
  constexpr double kManyRequests = 100;
  NetworkSet local;
  for (const char* const network :
       {"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8", "::1", "fc00::/7"})
    local.add(network);
  local.seal();
  double ofLocal = 0;
  for (const PanelRow& row : std::span(clients.rows).first(std::min(clients.rows.size(), kMostProxies)))
    ofLocal += local.has(row.key.text) ? row.values.front().approximate() : 0;
  const double all = clients.sortedTotal.value_or(0);
  return (all >= kFewestRequests && ofLocal >= 0.9 * all) || (all >= kManyRequests && clients.totalRows == 1);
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
  // The report only drops the lines of another kind of log, but a query would fail on it. So such files are left out.
  const std::vector<std::string> used = aggregates_.value().filesUsed();
  const bool hasOtherFiles =
      !content.isOfAllRuns && counters.dropped() > 0 && !used.empty() && used.size() < counters.files;
  const std::string files = shellFiles(hasOtherFiles ? used : request_.files);
  // A time with no offset is in the zone of the machine that made the page, and its reader may be in another.
  const std::string zone =
      request_.spec.inputTz.empty() ? concat("TZ=", shellWords(std::array{Zone::named("local").name()}), " ") : "";
  const auto addCommand = [&](Panel& panel) {
    std::vector<std::string> options = filterWords(panel.period);
    options.insert(options.end(), shared.begin(), shared.end());
    panel.commandEnd = concat(" ", shellOptions(options), " ", files);
    panel.command = concat(zone, panelCommand(panel), panel.commandEnd,
                           panel.view == Panel::View::kHeatMap ? meansCommand(query().context.zone) : "");
  };
  addCommand(content.totals);
  std::ranges::for_each(content.panels, addCommand);
  std::vector<std::string> options = filterWords(std::nullopt);
  options.insert(options.end(), request_.inputWords.begin(), request_.inputWords.end());
  content.accountCommand = concat(zone, "logmill report -o /dev/null --counters /dev/stdout --max-dropped 100% ",
                                  shellOptions(options), " ", shellFiles(request_.files));
}

ReportContent Report::emptyContent(bool isLast) const {
  constexpr std::size_t kMostNamed = 3;
  const std::vector<std::string>& files = request_.files;
  return {.kind = catalog_.kind,
          .record = catalog_.record,
          .title = request_.title,
          .source = files == std::vector<std::string>{"-"}
                        ? "standard input"
                        : (files.size() > kMostNamed ? counted(files.size(), "file") : shellFiles(files)),
          .filter = shellWords(filterWords(std::nullopt)),
          .zone = query().context.zone,
          .made = request_.isLive ? absl::ToUnixMicros(absl::Now()) : request_.spec.now,
          .reloads = !isLast};
}

std::string Report::pageBeforeRecords() const { return waitingPage(emptyContent(/*isLast=*/false)); }

std::string Report::page(Job& job, const Diagnostics& diagnostics, bool isLast) {
  ReportResult result = aggregates_.value().result(isLast);
  const bool hasRecords = result.totals.rows.front().records() > 0;
  const auto hasField = [&](std::string_view field) {
    // A duration cannot be shown without its unit.
    if (field == "duration" && result.hasDurationsWithoutUnit) return false;
    return field == "time" ? result.period.has_value() : result.fields.total(field).number > 0;
  };
  ReportContent content = emptyContent(isLast);
  content.period = result.period;
  content.outliers = result.outliers;
  content.totals = std::move(result.totals);
  content.account = job.account();
  content.isOfAllRuns = job.state() != nullptr;
  content.warnings = diagnostics.warnings;
  content.includesBots = hasRecords && job.preset().needsWebLog && !hasField("ua");
  if (job.state() != nullptr) {
    content.account.counters += job.state()->earlierCounters();
    // Lines that an earlier run lost never reach the totals, so every later page repeats the warning.
    if (std::string losses = job.state()->checkpoints().earlierLosses(); !losses.empty())
      content.warnings.push_back(std::move(losses));
  }
  for (const MissingField& missing : diagnostics.missingFields) content.warnings.push_back(missing.warning);
  content.totals.fitRowsToFields(hasField);
  for (Panel& panel : result.panels) {
    if (!panel.fitRowsToFields(hasField)) continue;
    if (content.includesBots && !panel.noteWithBots.empty()) panel.note = panel.noteWithBots;
    if (panel.id == "referrers" && sites_.empty() && !hasField("host"))
      panel.note += ". The log has no host, so give --site to leave out your own";
    if (panel.id == "clients" && areBehindProxy(panel)) {
      content.hints.push_back(
          concat("Nearly all requests seem to come from a proxy, so clients and visits are undercounted. ",
                 query().scan.definitions.find("ip") ? "--set did not change that, so the log may lack X-Forwarded-For"
                                                     : "If the log has X-Forwarded-For, give --set ip=client_ip"));
    }
    if (panel.id == "countries" || panel.id == "networks") content.credits = query().scan.geoIp->credits();
    content.panels.push_back(std::move(panel));
  }

  const bool hasDatabase = query().scan.geoIp && !query().scan.geoIp->empty();
  if (hasDatabase && hasRecords && job.preset().needsWebLog && !hasField("country") && !hasField("org"))
    content.hints.emplace_back(
        "The database of --geoip knows none of these addresses, so no countries or networks are shown");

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

#include "report/report.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/arena.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "format/schema.h"
#include "functions/url.h"
#include "input/paths.h"
#include "plan/expression.h"
#include "query/syntax/context.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/units.h"
#include "report/panels/answer.h"
#include "report/panels/command.h"
#include "report/panels/panel.h"
#include "report/shell_words.h"

namespace logmill {
namespace {

constexpr std::size_t kLargestPage = 1'000'000;

// These are stored.
enum KindOfLog : std::uint8_t { kWeb = 1, kWebWithoutTime, kApplication, kApplicationWithoutTime };

bool surelyLogs(const Schema& schema, std::string_view name) {
  return schema.logs(name) && schema.find(name).value_or(Field()).presence != Field::Presence::kIfSpelt;
}

bool hasMessages(const Schema& schema) { return surelyLogs(schema, "level") || surelyLogs(schema, "message"); }

template <KindOfLog kKind>
Recipe::Variant variantFor() {
  const auto suits = [](const Schema& schema) {
    const Field time = schema.timeField().value_or(Field());
    const bool hasTime = schema.isMade("time") || (!time.isNeverLogged() && time.presence == Field::Presence::kAlways);
    if (schema.isWeb()) return kKind == (hasTime ? kWeb : kWebWithoutTime);
    return hasMessages(schema) && kKind == (hasTime ? kApplication : kApplicationWithoutTime);
  };
  return {.preset = {.job = 5, .variant = kKind},
          .suits = suits,
          .needsWebLog = kKind < kApplication,
          .isFallback = kKind >= kApplication};
}

// The fields of a web log that --set makes, other than the time.
std::vector<std::string_view> webFieldsSetIn(const ParsedQuery& question) {
  std::vector<std::string_view> fields;
  for (const std::string_view word : kWebWords) {
    if (word != "time" && question.records.definitions.find(word)) fields.push_back(word);
  }
  return fields;
}

// --every is for the timeline alone.
ReportQuestions questionsFor(QuerySpec text) {
  if (text.tz.empty()) text.tz = "local";
  if (!text.every.empty()) parseSpan(std::exchange(text.every, ""));
  ParsedQuery question = parseQuery(std::move(text));
  const bool setsWebField = !webFieldsSetIn(question).empty();
  question.records.isTakenAsWebLog = [setsWebField](const Schema& schema) {
    return setsWebField || (schema.logs("path") && schema.logs("status") && !hasMessages(schema));
  };
  return {question, withDefaultVisits(question)};
}

std::vector<std::string> sitesIn(std::string_view list) {
  std::vector<std::string> sites;
  Arena room;
  for (const std::string_view item : list.empty() ? std::vector<std::string_view>() : split(list, ',')) {
    std::string_view site = urlSite(trim(item), room);
    consume(site, "*");
    consume(site, ".");
    const auto isOfName = [](char c) { return isLetter(c) || isDigit(c) || contains(".-_", {&c, 1}); };
    if (site.empty() || !std::ranges::all_of(site, isOfName))
      failUsage(concat("--site: ", quote(item), " is not a domain such as example.com, in ASCII as a referer has it"));
    sites.emplace_back(site);
  }
  std::ranges::sort(sites);
  return sites;
}

void fitToLackOfTime(Catalog& catalog) {
  const auto hasField = [](std::string_view field) { return field != "time"; };
  catalog.totals.fitToFields(hasField);
  std::vector<PanelSpec> all = std::exchange(catalog.others, {});
  for (PanelSpec& panel : all) {
    if (panel.fitToFields(hasField)) catalog.others.push_back(std::move(panel));
  }
  std::erase_if(catalog.requirements, [](const auto& requirement) { return requirement.second == "time"; });
}

}  // namespace

Recipe reportRecipe() {
  return {.name = "report",
          .variants = {variantFor<kWeb>(), variantFor<kWebWithoutTime>(), variantFor<kApplication>(),
                       variantFor<kApplicationWithoutTime>()},
          .need =
              "a web log, or an application's log with levels or messages; --log-format reads a web log in a format of "
              "your own",
          .mayLackFields = true};
}

Report::Report(ReportRequest request)
    : request_(std::move(request)), sites_(sitesIn(request_.sites)), questions_(questionsFor(request_.query)) {
  window_ = {question().filter.since, question().filter.until};
  request_.inputWords.insert(request_.inputWords.end(), {"--tz", question().context.zone.name()});
}

std::string Report::identity() const {
  return concat(" zone ", question().context.zone.name(), " every ", request_.query.every, " sites ",
                join(sites_, ","));
}

void Report::start(Job& job, std::vector<Observer> observers, Grouping::Window window) {
  const std::uint8_t kind = job.variant().preset.variant;
  catalog_ = kind < kApplication ? webCatalog(sites_) : applicationCatalog();
  if (kind == kWebWithoutTime || kind == kApplicationWithoutTime) fitToLackOfTime(catalog_);
  // An application's times seldom have an offset, and the reader of the page may be in another zone.
  if (kind == kApplication && request_.query.inputTz.empty())
    request_.inputWords.insert(request_.inputWords.end(), {"--input-tz", Zone::named("local").name()});
  for (const std::string_view field : webFieldsSetIn(question()))
    catalog_.requirements.emplace_back(concat("coalesce(", field, ",0)"), "");

  ParseContext context = question().context;
  std::vector<Expression> required;
  required.reserve(catalog_.requirements.size());
  for (const auto& [text, field] : catalog_.requirements)
    required.push_back(parseWholeExpression({"--require", text}, context));
  ReportAggregates& aggregates = aggregates_.emplace(questions_, catalog_, request_.query.every, job.budget(), window);
  job.start(aggregates.consumers(), std::move(observers), std::move(required), aggregates.tables());
}

void Report::slideTo(const TimeWindow& window) { aggregates_.value().slideTo(window_ = window); }

// The reader may run a command on another day, and in another zone.
std::vector<std::string> Report::filterWords(std::optional<Bucket> period) const {
  std::vector<std::string> words = request_.filterWords;
  const auto addBound = [&](const std::string& option, const std::string& typed, std::optional<Instant> instant) {
    const bool isAsTyped = !period && !question().movesWithPresent;
    if (instant) words.insert(words.end(), {option, isAsTyped ? typed : question().context.zone.format(*instant)});
  };
  addBound("--since", request_.query.since, period ? period->start : window_.since);
  addBound("--until", request_.query.until, period ? period->end : window_.until);
  return words;
}

// What all panels require is in their commands only if it has made a difference.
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
                           panel.view == Panel::View::kHeatMap ? meansCommand(question().context.zone) : "");
}

std::string Report::page(Job& job, const Diagnostics& diagnostics, bool isLast) {
  Answers answers = aggregates_.value().answers(isLast);
  const auto hasField = [&](std::string_view field) {
    // Its unit is needed to show it.
    if (field == "duration" && answers.hasDurationsWithoutUnit) return false;
    return field == "time" ? answers.period.has_value() : answers.fields.total(field).number > 0;
  };
  ReportContent content{
      .kind = catalog_.kind,
      .record = catalog_.record,
      .title = request_.title,
      .source = request_.files == std::vector<std::string>{"-"} ? "standard input" : shellFiles(request_.files),
      .filter = shellWords(filterWords(std::nullopt)),
      .zone = question().context.zone,
      .period = answers.period,
      .strays = answers.strays,
      .totals = std::move(answers.totals),
      .account = job.account(),
      .isOfAllRuns = job.state() != nullptr,
      .warnings = diagnostics.warnings};
  if (job.state() != nullptr) content.account.counters += job.state()->earlierCounters();
  for (const MissingField& missing : diagnostics.missingFields) content.warnings.push_back(missing.warning);
  content.totals.fitAnswerToFields(hasField);
  for (Panel& panel : answers.panels) {
    if (!panel.fitAnswerToFields(hasField)) continue;
    if (panel.id == "referrers" && sites_.empty() && !hasField("host"))
      panel.note = "Links that brought people to a page. The log has no host, so give --site to leave out your own";
    if (panel.id == "countries" || panel.id == "networks") content.credits = question().records.places->credits();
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

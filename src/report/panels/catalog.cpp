#include "report/panels/catalog.h"

#include <algorithm>
#include <set>

#include "base/text/text.h"
#include "commands/presets.h"
#include "value/column.h"

namespace logmill {
namespace {

using Role = Measure::Role;
using View = PanelSpec::View;

Measure requests() { return {"count", "requests", "Requests"}; }
Measure records() { return {"count", "records", "Records"}; }
Measure views() { return {"count", "views", "Views"}; }
Measure clients() { return {"distinct(ip)", "clients", "Clients", Unit::kNone, {"ip"}}; }
Measure sent() { return {"sum(bytes)", "sent", "Sent", Unit::kBytes, {"bytes"}}; }
Measure visits() { return {"count", "visits", "Visits"}; }
Measure bounces() { return {"pct(bounce)", "bounce_pct", "Bounce rate", Unit::kPercent}; }
Measure firstSeen(Role role) { return {"first(time)", "first", "First seen", Unit::kNone, {"time"}, role}; }
Measure lastSeen(Role role) { return {"last(time)", "last", "Last seen", Unit::kNone, {"time"}, role}; }
Measure warnings() { return {"count(level?=warn)", "warnings", "Warnings", Unit::kNone, {"level"}, Role::kWarnings}; }
Measure errors() { return {"count(level?>=error)", "errors", "Errors", Unit::kNone, {"level"}, Role::kErrors}; }

std::string isViewByPerson() {
  std::vector<std::string> rules = rulesForPeople();
  for (std::string& rule : rules) rule = contains(rule, " or ") ? concat("(", rule, ")") : rule;
  return join(rules, " and ");
}

Measure viewsByPeople() {
  return {concat("count(", isViewByPerson(), ")"), "views", "Page views", Unit::kNone, {"path", "status"}};
}

Measure duration(std::string aggregate, std::string_view name, std::string_view title) {
  return {std::move(aggregate), name, title, Unit::kSeconds, {"duration"}};
}

PanelSpec timelineOf(std::vector<Measure> measures) {
  measures.insert(measures.end(), {firstSeen(Role::kBound), lastSeen(Role::kBound)});
  return {.id = "timeline",
          .view = View::kTimeline,
          .title = "Over time",
          .keyTitle = "From",
          .needs = {"time"},
          .measures = std::move(measures)};
}

PanelSpec hoursOf(Measure count) {
  return {.id = "hours",
          .view = View::kHeatMap,
          .title = "Busy hours",
          .needs = {"time"},
          .every = "1h",
          .measures = {std::move(count)}};
}

PanelSpec ofPaths(PanelSpec panel) {
  panel.keyTitle = "Path";
  panel.by = "redact(path) as path";
  panel.needs = {"path", "status"};
  return panel;
}

PanelSpec referrersPanel(std::span<const std::string> sites) {
  PanelSpec panel{.id = "referrers",
                  .title = "Referring sites",
                  .note = "Other sites whose links brought people to a page",
                  .noteWithBots = "Other sites whose links led to a page, bots included",
                  .whenEmpty = "No other site's link brought anyone.",
                  .keyTitle = "Site",
                  .needs = {"referer", "path", "status"},
                  .by = "site(referer)",
                  .where = {"referer", isViewByPerson(), "domain(referer)!=(domain(host?))"},
                  .measures = {views()}};
  std::vector<std::string> patterns;
  for (const std::string& site : sites) {
    std::string& pattern = patterns.emplace_back();
    for (const char c : site) pattern += c == '.' ? "[.]" : std::string(1, c);
  }
  if (!sites.empty()) panel.where.push_back(concat("site(referer)!~'(^|[.])(", join(patterns, "|"), ")$'"));
  return panel;
}

PanelSpec ofPeopleBy(std::string_view field, std::string_view id, std::string_view title, std::string_view keyTitle) {
  return {.id = id,
          .title = title,
          .note = "Requests, without bots",
          .whenEmpty = "Every request came from a bot.",
          .keyTitle = keyTitle,
          .needs = {"ua"},
          .by = field,
          .where = {"not bot"},
          .measures = {requests()}};
}

PanelSpec ofRecordsBy(std::string_view field, std::string_view id, std::string_view title, std::string_view keyTitle) {
  return {.id = id,
          .title = title,
          .keyTitle = keyTitle,
          .needs = {field.substr(0, field.size() - 1)},
          .by = field,
          .measures = {records(), warnings(), errors()}};
}

std::vector<PanelSpec> webPanels(std::span<const std::string> sites) {
  const std::vector<std::string_view> ofVisits = {"ip", "time", "path", "status"};
  return {
      hoursOf(requests()),
      // This must be the first panel of visits, since the others are computed from the page views that it keeps.
      {.id = "entries",
       .title = "Entry pages",
       .note = "Where people's visits began",
       .noteWithBots = "Where visits began, bots included",
       .whenEmpty = "No person came.",
       .keyTitle = "Path",
       .needs = ofVisits,
       .isOfVisits = true,
       .by = "redact(entry) as entry",
       .measures = {visits(), bounces()}},
      {.id = "visits",
       .view = View::kFigures,
       .needs = ofVisits,
       .isOfVisits = true,
       .measures = {visits(),
                    {"distinct(visitor)", "visitors", "Visitors"},
                    {"avg(views)", "views_each", "Pages a visit"},
                    bounces(),
                    {"avg(length)", "length", "Visit length", Unit::kSeconds}}},
      {.id = "statuses",
       .title = "Statuses",
       .note = "How requests were answered",
       .keyTitle = "Status",
       .needs = {"status"},
       .by = "status",
       .measures = {requests(), sent()}},
      ofPaths({.id = "pages",
               .title = "Pages",
               .note = "Viewed by people, without bots",
               .noteWithBots = "Bots included",
               .whenEmpty = "No person viewed a page.",
               .where = {isViewByPerson()},
               .measures = {views(), clients()}}),
      ofPaths({.id = "assets",
               .title = "Assets",
               .note = "Images, scripts, styles and other static files",
               .whenEmpty = "No asset was served.",
               .where = {"not page", "status in (2xx,304)"},
               .measures = {requests(), sent()}}),
      ofPaths(
          {.id = "not-found",
           .title = "Not found",
           .note = "Answered with 404, each with the latest page that linked to it",
           .whenEmpty = "No request got a 404.",
           .where = {"status=404"},
           .measures =
               {requests(),
                clients(),
                {"count(referer)", "linked", "By a link", Unit::kNone, {"referer"}},
                {"last(redact(referer))", "linked_from", "from", Unit::kNone, {"referer", "time"}, Role::kRemark}}}),
      ofPaths({.id = "server-errors",
               .title = "Server errors",
               .note = "Answered with 5xx",
               .whenEmpty = "No request got a 5xx.",
               .where = {"status=5xx"},
               .measures = {requests(), lastSeen(Role::kPlain)}}),
      {.id = "latency",
       .title = "Latency",
       .note = "For each route",
       .keyTitle = "Route",
       .needs = {"path", "duration"},
       .by = "redact(route) as route",
       .where = {"duration"},
       .measures = {requests(), duration("p50(duration)", "p50", "p50"), duration("p95(duration)", "p95", "p95"),
                    duration("p99(duration)", "p99", "p99"), duration("max(duration)", "slowest", "Slowest")}},
      {.id = "clients",
       .title = "Clients",
       .note = "Errors are 4xx and 5xx",
       .keyTitle = "Address",
       .needs = {"ip"},
       .by = "ip",
       .measures = {requests(), sent(), {"count(status in (4xx,5xx))", "errors", "Errors", Unit::kNone, {"status"}}}},
      referrersPanel(sites),
      {.id = "countries",
       .title = "Countries",
       .note = "Pages viewed by people",
       .noteWithBots = "Pages viewed, bots included",
       .whenEmpty = "No person viewed a page.",
       .keyTitle = "Country",
       .needs = {"country", "path", "status"},
       .by = "country?",
       .where = {isViewByPerson()},
       .measures = {views()}},
      {.id = "networks",
       .title = "Networks",
       .note = "All requests, by the owner of the address",
       .keyTitle = "Owner",
       .needs = {"org"},
       .by = "org?",
       .measures = {requests(), sent()}},
      ofPeopleBy("browser", "browsers", "Browsers", "Browser"),
      ofPeopleBy("os", "systems", "Systems", "System"),
      {.id = "bots",
       .title = "Bots",
       .note = "By the name they give",
       .whenEmpty = "No request came from a known bot.",
       .keyTitle = "Bot",
       .needs = {"ua"},
       .by = "bot",
       .where = {"bot"},
       .measures = {requests()}},
  };
}

}  // namespace

Catalog webCatalog(std::span<const std::string> sites) {
  return {.kind = "Traffic report",
          .record = "request",
          .totals =
              {.id = "totals",
               .measures = {requests(),
                            viewsByPeople(),
                            clients(),
                            sent(),
                            {"pct(bot)", "pct_bots", "From bots", Unit::kPercent, {"ua"}},
                            {"pct(status=4xx)", "pct_4xx", "Client errors", Unit::kPercent, {"status"}},
                            {"pct(status=5xx)", "pct_5xx", "Server errors", Unit::kPercent, {"status"}, Role::kErrors},
                            duration("p95(duration)", "p95", "Latency, p95"),
                            firstSeen(Role::kBound),
                            lastSeen(Role::kBound)}},
          .timeline = timelineOf({requests(),
                                  viewsByPeople(),
                                  clients(),
                                  sent(),
                                  {"count(status=4xx)", "status_4xx", "4xx", Unit::kNone, {"status"}, Role::kWarnings},
                                  {"count(status=5xx)", "status_5xx", "5xx", Unit::kNone, {"status"}, Role::kErrors}}),
          .others = webPanels(sites),
          .requirements = {
              {"hour(time)", "time"}, {"coalesce(bytes?*1,0)", "bytes"}, {"coalesce(duration?*1,0)", "duration"}}};
}

Catalog applicationCatalog() {
  const std::vector<Measure> ofPatterns = {records(), errors(), firstSeen(Role::kPlain), lastSeen(Role::kPlain)};
  return {
      .kind = "Log report",
      .record = "record",
      .totals = {.id = "totals",
                 .measures = {records(), warnings(), errors(), firstSeen(Role::kBound), lastSeen(Role::kBound)}},
      .timeline = timelineOf({records(), warnings(), errors()}),
      .others = {hoursOf(records()),
                 {.id = "levels",
                  .title = "Levels",
                  .keyTitle = "Level",
                  .needs = {"level"},
                  .by = "level_name(level?) as level",
                  .measures = {records()}},
                 {.id = "problems",
                  .title = "Warnings and errors",
                  .note = "Their kinds of message, errors first. Choose a row for a command that prints its records",
                  .whenEmpty = "There was none.",
                  .keyTitle = "Pattern",
                  .needs = {"level"},
                  .by = "redact(_pattern) as pattern,level_name(level?) as level",
                  .sort = "errors,records",
                  .where = {"level?>=warn"},
                  .measures = ofPatterns},
                 {.id = "patterns",
                  .title = "Patterns",
                  .note = "All kinds of message, with a star where values vary",
                  .keyTitle = "Pattern",
                  .by = "redact(_pattern) as pattern",
                  .measures = ofPatterns},
                 ofRecordsBy("_source?", "sources", "Sources", "Source"),
                 ofRecordsBy("app?", "programs", "Programs", "Program")},
      .requirements = {{"hour(time)", "time"}}};
}

PanelSpec fieldsPanel(const Catalog& catalog) {
  std::set<std::string_view> fields = {"host"};
  const auto addThoseOf = [&fields](const PanelSpec& panel) {
    fields.insert(panel.needs.begin(), panel.needs.end());
    for (const Measure& measure : panel.measures) fields.insert(measure.needs.begin(), measure.needs.end());
  };
  addThoseOf(catalog.totals);
  std::ranges::for_each(catalog.others, addThoseOf);
  fields.erase("time");
  PanelSpec panel{.id = "fields"};
  // A size that is not logged counts as 0, so only a positive size shows that the log has the field.
  for (const std::string_view field : fields)
    panel.measures.push_back({concat("count(", field, field == "bytes" ? ">0)" : "?)"), field});
  return panel;
}

}  // namespace logmill

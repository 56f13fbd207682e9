#include "commands/presets.h"

#include <algorithm>

namespace logmill {
namespace {

// A track log is a table with no header, and a row for each page view.
struct TrackLog {
  std::size_t columns = 31;
  std::string url = "c2";
  std::string visitor = "c6";
  std::string province = "int(c24) as province";
};

std::vector<std::string> pageViewRules() {
  return {"page", "status in (2xx,304)", "method? in (GET,POST) or not method?"};
}

std::vector<QueryCommand> makeQueryCommands() {
  const TrackLog track;
  const SchemaTest hasPages{.fields = {"page", "status"}};
  const SchemaTest isTrackLog{.isWebLog = false, .leastColumns = track.columns};
  const std::vector<std::string> pageFields = {"path", "page", "status"};
  const std::string_view needsPages = "a web log, or a track log of over 30 columns";
  const std::string ofVisits =
      "count as visits, distinct(visitor) as visitors, sum(views) as views, pct(bounce) as bounce_pct, avg(length) as "
      "length";
  const FieldAlias site{"site",
                        {{{.fields = {"site"}}, "site"},
                         {{.isWebLog = true}, "host"},
                         {{.fields = {"host"}}, "host"},
                         {{.columns = 1}, "c1"},
                         {{.leastColumns = 13}, "c13"}}};
  return {
      {.name = "query"},
      {.name = "clean", .operation = Operation::kPrintRecords, .presets = {{.id = 1}}},
      {.name = "search", .operation = Operation::kPrintRecords, .presets = {{.id = 1}}},
      {.name = "pv",
       .presets = {{.defaults = {.by = "path", .where = pageViewRules()},
                    .suits = hasPages,
                    .fields = pageFields,
                    .needsWebLog = true,
                    .id = 2,
                    .variant = 1},
                   {.defaults = {.by = track.province, .require = track.url, .minFields = track.columns},
                    .suits = isTrackLog,
                    .id = 2,
                    .variant = 2}},
       .need = needsPages},
      {.name = "sitecount",
       .presets = {{.defaults = {.by = "site"}, .alias = site, .fields = {"site"}, .id = 3}},
       .need = "a logged host, a site in column 13, or a single column",
       .advice = "logmill sitecount --by 'host(referer)'",
       .adviceSuits = {.fields = {"referer"}},
       .otherNames = {"host"}},
      {.name = "respsize",
       .presets = {{.defaults = {.by = "ip", .agg = "sum(bytes) as bytes"},
                    .fields = {"ip", "bytes"},
                    .needsWebLog = true}},
       .need = "a web log that has the client and the size",
       .advice = "{} --agg 'sum(FIELD)'"},
      {.name = "visits",
       .operation = Operation::kCountVisits,
       .presets = {{.defaults = {.agg = ofVisits, .where = rulesForPeople(), .visitor = "ip,ua?", .page = "path"},
                    .suits = hasPages,
                    .suitsWithPage = {{.fields = hasPages.fields, .isWebLog = true}},
                    .fields = pageFields,
                    .needsWebLog = true,
                    .id = 4,
                    .variant = 1},
                   {.defaults = {.agg = ofVisits,
                                 .where = {"not bot?"},
                                 .require = track.url,
                                 .minFields = track.columns,
                                 .visitor = track.visitor,
                                 .page = track.url},
                    .suits = isTrackLog,
                    .suitsWithVisitor = {{.isWebLog = false, .leastColumns = track.columns, .isSurelyWide = true}},
                    .id = 4,
                    .variant = 2},
                   {.defaults = {.agg = ofVisits, .visitor = "visitor"},
                    .needsVisitor = true,
                    .isFallback = true,
                    .id = 4,
                    .variant = 3}},
       .need = "--visitor, to say which field identifies a visitor, unless it reads a web log or a track log",
       .advice = "logmill visits --visitor {}",
       .otherNames = {"ip", "ua", "method"}},
      {.name = "wordcount", .operation = Operation::kCountWords, .readsPlainText = true},
      {.name = "patterns", .operation = Operation::kCountPatterns},
      {.name = "explain", .operation = Operation::kExplain},
  };
}

}  // namespace

const Preset* QueryCommand::presetFor(const Schema& schema, const ParsedQuery& query) const {
  const bool hasVisitor = query.visits && !query.visits->visitor.empty();
  const auto found = std::ranges::find_if(presets, [&](const Preset& preset) {
    const std::optional<SchemaTest>* test =
        hasVisitor && preset.suitsWithVisitor ? &preset.suitsWithVisitor : &preset.suits;
    if (hasVisitor && query.visits->page && preset.suitsWithPage) test = &preset.suitsWithPage;
    return (hasVisitor || !preset.needsVisitor) && (!*test || (*test)->holdsFor(schema));
  });
  return found == presets.end() ? nullptr : &*found;
}

const QueryCommand* queryCommandNamed(std::string_view name) {
  static const std::vector<QueryCommand> kCommands = makeQueryCommands();
  const auto found = std::ranges::find(kCommands, name, &QueryCommand::name);
  return found == kCommands.end() ? nullptr : &*found;
}

std::vector<std::string> rulesForPeople() {
  std::vector<std::string> rules = pageViewRules();
  rules.emplace_back("not bot?");
  return rules;
}

}  // namespace logmill

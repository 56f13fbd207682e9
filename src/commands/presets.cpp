#include "commands/presets.h"

#include <optional>

#include "base/text/text.h"
#include "format/file_format.h"
#include "format/schema.h"
#include "query/parsed_query.h"
#include "query/query.h"

namespace logmill {
namespace {

constexpr std::size_t kTrackColumns = 31;
constexpr std::size_t kSiteColumn = 13;

// A table with no header may have wider rows further down.
bool mayHaveColumns(const Schema& schema, std::size_t count) {
  const FileFormat& fileFormat = schema.fileFormat();
  return fileFormat.width >= count || (fileFormat.isTable() && fileFormat.names.empty() && !schema.isUnstructured());
}

bool hasPages(const Schema& schema) { return schema.logs("page") && schema.logs("status"); }

bool isTrackLog(const Schema& schema) {
  return mayHaveColumns(schema, kTrackColumns) && !schema.isWeb() && !hasPages(schema);
}

std::optional<std::string> siteFieldIn(const Schema& schema) {
  if (schema.logs("site")) return "site";
  if (schema.isWeb() || schema.logs("host")) return "host";
  if (schema.fileFormat().width == 1) return "c1";
  return mayHaveColumns(schema, kSiteColumn) ? std::optional(concat("c", kSiteColumn)) : std::nullopt;
}

}  // namespace

std::vector<std::string> pageViewRules() {
  return {"page", "status in (2xx,304)", "method? in (GET,POST) or not method?"};
}

std::vector<std::string> rulesForPeople() {
  std::vector<std::string> rules = pageViewRules();
  rules.emplace_back("not bot?");
  return rules;
}

Recipe queryRecipe() { return {.name = "query"}; }

Recipe cleanRecipe() { return {"clean", {{{.yields = Preset::Yields::kRecords, .job = 1}}}}; }

Recipe pvRecipe() {
  const Preset web{.key = "path", .where = pageViewRules(), .job = 2, .variant = 1};
  const Preset track{
      .key = "int(c24) as province", .require = "c2", .minFields = kTrackColumns, .job = 2, .variant = 2};
  return {.name = "pv",
          .variants = {{.preset = web, .fields = {"path", "page", "status"}, .suits = hasPages, .needsWebLog = true},
                       {.preset = track, .suits = isTrackLog}},
          .need = "a web log, or a track log of over 30 columns"};
}

Recipe visitsRecipe() {
  Recipe recipe = pvRecipe();
  recipe.name = "visits";
  recipe.otherNames = {"ip", "ua", "method"};
  for (Recipe::Variant& variant : recipe.variants) {
    Preset& preset = variant.preset;
    const bool isWeb = variant.needsWebLog;
    preset.key.clear();
    preset.agg =
        "count as visits, distinct(visitor) as visitors, sum(views) as views, pct(bounce) as bounce_pct, "
        "avg(length) as length";
    preset.where.emplace_back("not bot?");
    preset.visitor = isWeb ? "ip,ua?" : "c6";
    preset.page = isWeb ? "path" : "c2";
    preset.job = 4;
  }
  return recipe;
}

Recipe sitecountRecipe() {
  return {.name = "sitecount",
          .variants = {{{.key = "site", .role = Role{"site", siteFieldIn}, .job = 3}, {"site"}}},
          .need = "a logged host, a site in column 13, or a single column",
          .advise =
              [](const Schema& schema, const std::string& plainQuery) {
                return schema.logs("referer") ? "logmill sitecount --by 'host(referer)'" : plainQuery;
              },
          .otherNames = {"host"}};
}

Recipe respsizeRecipe() {
  return {.name = "respsize",
          .variants = {{.preset = {.key = "ip", .agg = "sum(bytes) as bytes"},
                        .fields = {"ip", "bytes"},
                        .needsWebLog = true}},
          .need = "a web log that has the client and the size",
          .advise = [](const Schema&, const std::string& plainQuery) { return plainQuery + " --agg 'sum(FIELD)'"; }};
}

Recipe wordcountRecipe() {
  return {.name = "wordcount", .variants = {{{.yields = Preset::Yields::kGroupsOfWords}}}, .readsPlainText = true};
}

Recipe patternsRecipe() { return {"patterns", {{{.yields = Preset::Yields::kGroupsOfPatterns}}}}; }

Recipe explainRecipe() { return {"explain", {{{.yields = Preset::Yields::kContrast}}}}; }

}  // namespace logmill

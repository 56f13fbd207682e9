#include "query/identity.h"

#include <algorithm>
#include <optional>
#include <span>

#include "aggregate/aggregation.h"
#include "base/text/text.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "plan/scan_options.h"
#include "query/planner.h"
#include "query/spec.h"
#include "value/calendar.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// The items mean the same in any order, so they are sorted.
std::string canonicalOfSet(const std::vector<Expression>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Expression& item : items) texts.push_back(item.canonical);
  std::ranges::sort(texts);
  return join(texts, ";");
}

// The key that a preset adds is left out, since a run over no input cannot know which preset it would have used.
std::string canonicalOfKeys(const ParsedQuery& query, const Preset& preset, const AggregateStage& aggregate) {
  const Operation operation = query.spec.operation;
  std::string text;
  if (operation == Operation::kExplain) {
    for (const Key& key : query.by) text += concat(key.expression.canonical, " as ", key.column.title, ",");
    return text;
  }
  if (preset.variant == 0 && operation != Operation::kCountWords) {
    for (const Expression& key : std::span(aggregate.keys).subspan(aggregate.schema.every ? 1 : 0))
      text += key.canonical + ",";
    return text;
  }
  for (const std::vector<Key>* typed : {&query.per, &query.by}) {
    for (const Key& key : *typed) text += key.expression.canonical + ",";
  }
  if (query.pivot && !contains(text, query.pivot->expression.canonical + ","))
    text += concat(" pivot ", query.pivot->expression.canonical);
  return operation == Operation::kCountWords ? concat(text, " words ", query.words.canonical) : text;
}

std::string canonicalOfVisits(const VisitOptions& options) {
  std::string text = concat(" gap ", options.gap ? concat(*options.gap) : "none", " visitor ");
  for (const Key& key : options.visitor) text += key.expression.canonical + ",";
  if (options.page) text += concat(" page ", options.page->canonical);
  for (const Expression& step : options.steps) text += concat(" step ", step.canonical);
  return text;
}

}  // namespace

bool QueryIdentity::resumes(std::string stored) const {
  if (stored == stateText) return true;
  for (const std::shared_ptr<const Comparison>& comparison : needlesslyQuoted) {
    if (const std::size_t at = stored.find(comparison->canonicalIfBare); at != kNotFound)
      stored.replace(at, comparison->canonicalIfBare.size(), comparison->canonical);
  }
  return stored == stateText;
}

QueryIdentity identityOf(const ParsedQuery& query, const Preset& preset, const AggregateStage& aggregate) {
  const QuerySpec& spec = query.spec;
  const ScanOptions& scan = query.scan;
  const ResultSchema& schema = aggregate.schema;
  std::string text = concat("job ", preset.id, " by ", canonicalOfKeys(query, preset, aggregate), " min-fields ",
                            scan.minFields, " require ", canonicalOfSet(query.filter.required), " where ",
                            canonicalOfSet(query.filter.where), " agg ");
  for (const AggregateSpec& each : schema.specs()) {
    text += concat(static_cast<int>(each.kind), ":", decimalText(each.percent),
                   aggregate.arguments[each.argument].canonical, ",");
  }
  if (schema.every)
    text += concat(" every ", schema.every->count, ":", static_cast<int>(schema.every->unit), " ", schema.zone.name());
  if (schema.compare) {
    text += concat(" compare ", schema.compare->count, ":", static_cast<int>(schema.compare->unit), " ",
                   schema.zone.name());
  }
  for (const std::string& part : {spec.regex, spec.extract, scan.timeField ? scan.timeField->canonical : "",
                                  spec.timeFormat, scan.inputZone ? scan.inputZone->name() : ""}) {
    text += concat(" ", part.size(), ":", part);
  }
  if (!spec.columns.empty()) text += concat(" columns ", spec.columns);
  for (const ArrayItems& items : query.arrays)
    text += concat(" each ", items.source.canonical,
                   items.separator ? concat(items.separator->size(), ":", *items.separator) : "");
  // --set may replace a field that a preset uses, and the preset's own fields are not spelt out above.
  if (!spec.set.empty()) text += concat(" set ", canonicalOfSet(scan.definitions.all()));

  const std::string ofVisits = query.visits ? canonicalOfVisits(*query.visits) : "";
  const auto instant = [](std::optional<Instant> time) { return time ? concat(*time) : ""; };
  QueryIdentity identity;
  identity.text = concat(text, " since ", instant(query.filter.since), " until ",
                         spec.until.empty() && !schema.compare ? "" : instant(query.filter.until), ofVisits);
  identity.stateText =
      query.movesWithPresent ? concat(text, " since ", spec.since, " until ", spec.until, ofVisits) : identity.text;
  query.forEachExpression([&](const Expression& part) {
    if (part.comparison && !part.comparison->canonicalIfBare.empty())
      identity.needlesslyQuoted.push_back(part.comparison);
  });
  return identity;
}

}  // namespace logmill

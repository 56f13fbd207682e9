#include "query/identity.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/text/text.h"
#include "plan/expression.h"
#include "value/calendar.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// In any order they mean the same.
std::string canonicalOf(const std::vector<Expression>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Expression& item : items) texts.push_back(item.canonical);
  std::sort(texts.begin(), texts.end());
  return join(texts, ";");
}

// What a variant adds is left out, since a run over no input cannot know it.
std::string keysOf(const ParsedQuery& question, const Preset& preset, const Query& query) {
  std::string text;
  for (const Key& key : query.contrast ? question.by : std::vector<Key>())
    text += concat(key.expression.canonical, " as ", key.column.title, ",");
  if (preset.variant == 0 && !query.words) {
    for (const Expression& key : query.keys) text += key.canonical + ",";
    return text;
  }
  for (const std::vector<Key>* typed : {&question.per, &question.by}) {
    for (const Key& key : *typed) text += key.expression.canonical + ",";
  }
  if (question.pivot && !contains(text, question.pivot->expression.canonical + ","))
    text += concat(" pivot ", question.pivot->expression.canonical);
  return query.words ? concat(text, " words ", query.words->canonical) : text;
}

}  // namespace

void addIdentity(const ParsedQuery& question, const Preset& preset, Query& query) {
  const QuerySpec& typed = question.text;
  const ScanOptions& records = question.records;
  std::string text = concat("job ", preset.job, " by ", keysOf(question, preset, query), " min-fields ",
                            records.minFields, " require ", canonicalOf(question.filter.required), " where ",
                            canonicalOf(question.filter.where), " agg ");
  for (const AggregateSpec& spec : query.schema.specs()) {
    text += concat(static_cast<int>(spec.kind), ":", decimalText(spec.percent),
                   query.arguments[spec.argument].canonical, ",");
  }
  if (const std::optional<Span> every = query.schema.every) {
    text += concat(" every ", every->count, ":", static_cast<int>(every->unit), " ", query.schema.zone.name());
  }
  for (const std::string& part : {typed.regex, typed.extract, records.timeField ? records.timeField->canonical : "",
                                  typed.timeFormat, records.inputZone ? records.inputZone->name() : ""}) {
    text += concat(" ", part.size(), ":", part);
  }
  if (!typed.columns.empty()) text += concat(" columns ", typed.columns);

  // A preset's own fields are left out above, and may be among these.
  if (!typed.set.empty()) text += concat(" set ", canonicalOf(records.definitions.all()));
  const auto instant = [](std::optional<Instant> time) { return time ? concat(*time) : ""; };
  query.identity = concat(text, " since ", instant(query.filter.since), " until ", instant(query.filter.until));
  if (question.movesWithPresent) query.movingIdentity = concat(text, " since ", typed.since, " until ", typed.until);
}

}  // namespace logmill

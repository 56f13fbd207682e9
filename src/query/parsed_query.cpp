#include "query/parsed_query.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/checksum.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "format/formats.h"
#include "functions/catalog.h"
#include "plan/calls.h"
#include "plan/static_type.h"
#include "plan/visit_fields.h"
#include "query/syntax/aggregates.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/result_resolver.h"
#include "query/syntax/units.h"

namespace logmill {
namespace {

bool hasCalendarCall(std::string_view option) {
  return std::ranges::any_of(std::array{"date(", "hour(", "weekday(", "iso("},
                             [option](auto call) { return contains(option, call); });
}

// Loading the local zone costs time, and can fail, so a query with no time in it leaves it alone.
bool needsZone(const QuerySpec& text) {
  const auto mayHoldTime = [](const std::string& option) {
    const std::string lower = lowerCase(option);
    return contains(lower, "time") || contains(lower, "<") || contains(lower, ">") || hasCalendarCall(lower);
  };
  const auto anyMay = [&](const std::vector<std::string>& options) {
    return std::any_of(options.begin(), options.end(), mayHoldTime);
  };
  const std::string keys = lowerCase(concat(text.by, text.fields, text.require, text.wordField, text.ranking.per,
                                            text.ranking.pivot, text.ranking.sort));
  return text.visits || !(text.tz + text.since + text.until + text.every + text.timeField).empty() ||
         hasCalendarCall(keys) || contains(keys, "if(") || mayHoldTime(text.agg) || anyMay(text.set) ||
         mayHoldTime(text.when) || text.countsPatterns || anyMay(text.where) || anyMay(text.ranking.having) ||
         anyMay(text.ranking.failIf);
}

void parseTimeOptions(ParsedQuery& question) {
  const QuerySpec& text = question.text;
  Zone& zone = question.context.zone;
  if (needsZone(text)) zone = Zone::named(text.tz.empty() ? "local" : text.tz);
  if (!text.inputTz.empty()) question.records.inputZone = Zone::named(text.inputTz);

  question.records.timeFormat = text.timeFormat;
  if (!text.every.empty()) question.every = parseSpan(text.every);

  const TimeWindow window = question.windowAt(text.now);
  question.movesWithPresent = window.sinceMoves || window.untilMoves;
  const std::optional<Instant> since = question.filter.since = window.since;
  const std::optional<Instant> until = question.filter.until = window.until;
  if (since && until && *since >= *until) {
    failUsage(concat("--since (", zone.format(*since), ") is not before --until (", zone.format(*until),
                     "), so no line could match"));
  }
}

// --time-field may use what is set, and what is set may use the record's time, so each sees the other as it is by then.
void parseDefinitions(ParsedQuery& question) {
  const QuerySpec& text = question.text;
  ParseContext& context = question.context;
  const auto placeTime = [&] {
    context.timeField.reset();
    context.timeField = text.timeField.empty() ? context.definitions.find("time")
                                               : parseWholeExpression({"--time-field", text.timeField}, context);
  };
  placeTime();
  for (const std::string& definition : text.set) {
    Lexer lexer("--set", definition);
    std::string name = lexer.quoted("`").value_or("");
    if (name.empty()) name = trim(lexer.take(lexer.rest().find('=')));
    if (name.empty() || isDigits(name) || !lexer.accept("="))
      lexer.failAt(0, "expected NAME=EXPRESSION, as in kb=bytes/1000");
    const bool isText = lexer.rest().starts_with('\'') || lexer.rest().starts_with('"');
    Expression value = (isText ? parseValue : parseExpression)({lexer, context}, Names::kSpaced);
    expectEndOfItem(lexer, "the end");
    lexer.expectEnd("the end; give --set again for another field");
    context.definitions.add(name, std::move(value));
    placeTime();
  }
  if (text.countsPatterns && !text.wordField.empty()) {
    context.definitions.add("pattern",
                            callOf(Function::kMask, {parseWholeExpression({"--field", text.wordField}, context)}));
  } else if (text.countsPatterns && !context.definitions.find("pattern")) {
    context.definitions.add("pattern", maskOfMessage());
  }
}

std::optional<Instant> parseGap(const std::string& text) {
  if (equalIgnoringCase(text, "none")) return std::nullopt;
  const std::optional<Instant> gap = parseAge(text.empty() ? "30m" : text);
  if (!gap) failUsage(concat("--gap: ", quote(text), " is not a pause such as 30m or 1h30m, or none"));
  return gap;
}

// From here on the names are a visit's, so what is set is read again.
void turnToVisits(ParsedQuery& question, const VisitText& text) {
  VisitOptions& visits = question.visits.emplace(VisitOptions{question.context});
  ParseContext& context = question.context;
  const bool isSet = context.definitions.find("visitor").has_value();
  visits.visitor = parseKeys({"--visitor", text.visitor.empty() && isSet ? "visitor" : text.visitor}, context);
  visits.gap = parseGap(text.gap);
  for (const std::string& step : text.steps) visits.steps.push_back(parseWholeCondition({"--step", step}, context));
  context.definitions = fieldsOfVisit();
  parseDefinitions(question);
}

void parseRecordOrder(ParsedQuery& question) {
  const RankingText& ranking = question.text.ranking;
  if (ranking.reverse && ranking.sort.empty()) failUsage("--reverse needs --sort, as in --sort time");
  for (const SortItem& item : sortItems(ranking.sort)) {
    const auto titled =
        std::ranges::find_if(question.by, [&](const Key& key) { return key.column.title == item.text; });
    Expression by = titled != question.by.end() ? titled->expression
                                                : parseWholeExpression({"--sort", item.text}, question.context);
    question.recordOrder.push_back(
        {orRecordTime(std::move(by), question.context), item.isDescending.value_or(false) != ranking.reverse});
  }
}

void parseLineRules(ParsedQuery& question) {
  const QuerySpec& text = question.text;
  ParseContext& context = question.context;
  question.records.definitions = context.definitions;
  question.records.timeField = context.timeField;
  question.records.minFields = text.minFields;
  std::vector<std::string> databases = text.geoip;
  for (std::string& path : databases) path = context.files.locate(path);
  question.records.places = std::make_shared<PlaceDatabases>(std::move(databases));
  if (!text.extract.empty()) question.records.extract = LinePattern::ofUser(text.extract);
  for (const std::string& item : listItems("--require", text.require)) {
    question.filter.required.push_back(parseWholeExpression({"--require", item}, context));
  }
}

WordOptions parseWordOptions(const QuerySpec& text, ParseContext& context) {
  const std::string field = text.wordField.empty() ? "_line" : text.wordField;
  WordOptions options{parseWholeExpression({"--field", field}, context), text.lower, text.words};
  std::vector<std::string> stopwords;
  if (!text.stopwords.empty()) {
    for (std::string& line : context.files.readLines(text.stopwords)) {
      std::replace_if(line.begin(), line.end(), isSpace, ' ');
      for (const std::string_view word : split(line, ' ')) stopwords.emplace_back(text.lower ? lowerCase(word) : word);
    }
    options.stopwords = std::make_shared<TextSet>(stopwords.begin(), stopwords.end());
  }
  options.needsUtf8 = text.lower || text.words || std::any_of(stopwords.begin(), stopwords.end(), hasCharacters);
  options.canonical = concat(options.source.canonical, text.lower, text.words, checksum(join(stopwords, " ")));
  return options;
}

}  // namespace

// After a start that names its own time of day, --until 14:30 is the next 14:30.
TimeWindow ParsedQuery::windowAt(Instant now) const {
  TimeWindow window{.present = now};
  if (!text.since.empty()) {
    const TypedTime since = parseTypedTime("--since", text.since, context.zone, now);
    window.since = since.instant;
    window.sinceMoves = since.isRelative;
  }
  if (text.until.empty()) return window;
  const bool namesDayAlone = std::ranges::all_of(text.since, isLetter);
  const std::optional<TypedTime> start = namesDayAlone ? std::nullopt : momentIn(trim(text.since), context.zone, now);
  const std::optional<Instant> next = start ? nextOnClock(text.until, context.zone, start->instant) : std::nullopt;
  const TypedTime until =
      next ? TypedTime{*next, window.sinceMoves} : parseTypedTime("--until", text.until, context.zone, now);
  window.until = until.instant;
  window.untilMoves = until.isRelative;
  return window;
}

void ParsedQuery::forEachExpression(const std::function<void(const Expression& part)>& visit) const {
  const auto visitAll = [&](const std::vector<Expression>& list) {
    for (const Expression& expression : list) expression.forEach(visit);
  };
  visitAll(records.definitions.all());
  visitAll(filter.required);
  visitAll(filter.where);
  if (records.timeField) records.timeField->forEach(visit);
  for (const Key& key : per) key.expression.forEach(visit);
  for (const Key& key : by) key.expression.forEach(visit);
  if (pivot && !(every && pivot->column.typed == "time")) pivot->expression.forEach(visit);
  if (when) when->forEach(visit);
  if (visits) {
    for (const Key& key : visits->visitor) key.expression.forEach(visit);
    visitAll(visits->steps);
  }
  for (const SortColumn& column : recordOrder) column.by.forEach(visit);
  for (const AggregateCall& call : values.calls) {
    visitAll(call.source.expressions);
    if (call.source.onlyIf) call.source.onlyIf->forEach(visit);
  }
  words.source.forEach(visit);
}

std::vector<std::string> ParsedQuery::fieldNames() const {
  std::vector<std::string> names;
  forEachExpression([&](const Expression& part) {
    if (part.kind != Expression::Kind::kField || records.provides(part.name)) return;
    names.push_back(part.name);
    if (part.isOptional) names.push_back(part.name + "?");
  });
  return names;
}

std::set<const LookupTable*> ParsedQuery::lookupTables() const {
  std::set<const LookupTable*> tables;
  forEachExpression([&](const Expression& part) { tables.insert(part.constants.table.get()); });
  tables.erase(nullptr);
  return tables;
}

bool ParsedQuery::needsRecordTime() const {
  bool isNeeded = (filter.since || filter.until || every || visits) && !records.timeField;
  forEachExpression([&](const Expression& part) { isNeeded |= part.kind == Expression::Kind::kRecordTime; });
  return isNeeded && !records.provides("time");
}

ParsedQuery withDefaultVisits(ParsedQuery question) {
  question.visits = {.ofPageViews = question.context, .gap = parseGap("")};
  question.context.definitions = fieldsOfVisit();
  return question;
}

std::vector<Key> parseKeys(Lexer lexer, ParseContext& context) {
  std::vector<Key> keys;
  if (lexer.atEnd()) return keys;
  do {
    const std::size_t start = lexer.offset();
    Key& key = keys.emplace_back(Key{parseExpression({lexer, context}, Names::kSpaced), {}});
    const std::string typed(lexer.since(start));
    const StaticType& staticType = key.expression.staticType;
    const bool isQuotedName = typed.starts_with('`') && key.expression.arguments.empty();
    key.column = {isQuotedName ? key.expression.name : typed,
                  typed,
                  staticType.type,
                  staticType.unit,
                  staticType.spelling,
                  staticType.edgeWidth};
    if (lexer.acceptWord("as")) key.column.title = parseName(lexer);
    expectEndOfItem(lexer, "',' or 'as NAME'");
  } while (lexer.accept(","));
  return keys;
}

ParsedQuery parseQuery(QuerySpec typed) {
  ParsedQuery question{std::move(typed), {}};
  const QuerySpec& text = question.text;
  ParseContext& context = question.context = {Zone(), text.now, text.files};
  if (text.visits && !context.files.copies) context.files.copies = std::make_shared<OptionFiles::Copies>();
  parseTimeOptions(question);
  parseDefinitions(question);
  parseLineRules(question);
  if (text.visits) turnToVisits(question, *text.visits);
  for (const std::string& condition : text.where)
    question.filter.where.push_back(parseWholeCondition({"--where", condition}, context));
  question.by = parseKeys(text.fields.empty() ? Lexer("--by", text.by) : Lexer("--fields", text.fields), context);
  question.per = parseKeys({"--per", text.ranking.per}, context);
  question.words = parseWordOptions(text, context);
  for (Key& key : parseKeys({"--pivot", text.ranking.pivot}, context)) {
    if (std::exchange(question.pivot, std::move(key))) failUsage("--pivot takes one key");
  }
  if (!text.agg.empty()) question.values = parseValueList(text.agg, context);
  if (!text.when.empty()) question.when = parseWholeCondition({"--when", text.when}, context);
  if (text.sortsRecords) parseRecordOrder(question);
  return question;
}

}  // namespace logmill

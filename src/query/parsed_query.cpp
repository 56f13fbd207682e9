#include "query/parsed_query.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "format/line_pattern.h"
#include "functions/catalog.h"
#include "functions/escapes.h"
#include "functions/geoip.h"
#include "plan/definitions.h"
#include "query/syntax/comparison_builder.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/result_resolver.h"
#include "query/syntax/units.h"
#include "value/number.h"

namespace logmill {
namespace {

// Returns whether the text has the word `over`, and not just a name that contains it, such as `turnover`.
bool hasWordOver(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(spaced, std::not_fn(isAlphanumeric), ' ');
  return isListed("over", spaced);
}

// Loading the local zone costs time and can fail, so it is loaded only if the query may involve a time. The parser
// needs the zone, so this must judge from the text of the options, and may say yes when no time is involved.
bool needsZone(const QuerySpec& spec) {
  if (spec.operation == Operation::kCountVisits || spec.operation == Operation::kCountPatterns) return true;
  if (!(spec.tz + spec.since + spec.until + spec.every + spec.timeField).empty()) return true;
  std::string keys =
      join(std::array{spec.by, spec.fields, spec.require, spec.field, spec.per, spec.pivot, spec.sort}, " ");
  keys += " " + join(spec.each, " ");
  std::string tests = spec.agg;
  for (const auto* options : {&spec.set, &spec.when, &spec.where, &spec.having, &spec.failIf})
    tests += " " + join(*options, " ");

  const auto hasAny = [](const std::string& text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [lower = lowerCase(text)](std::string_view part) { return contains(lower, part); });
  };
  const std::string all = concat(keys, " ", tests);
  // A series is in order of time, so `over` needs the zone too.
  return hasAny(all, {"date(", "hour(", "weekday(", "week(", "month(", "days(", "iso("}) ||
         hasWordOver(lowerCase(all)) || hasAny(keys, {"if("}) || hasAny(tests, {"time", "<", ">"});
}

bool usesRate(const QuerySpec& spec) {
  return contains(lowerCase(concat(spec.agg, spec.sort, join(spec.having, " "), join(spec.failIf, " "))), "rate(");
}

void parseTimeOptions(ParsedQuery& query) {
  const QuerySpec& spec = query.spec;
  Zone& zone = query.context.zone;
  if (needsZone(spec)) zone = Zone::named(spec.tz.empty() ? "local" : spec.tz);
  if (!spec.inputTz.empty()) query.scan.inputZone = Zone::named(spec.inputTz);

  query.scan.timeFormat = spec.timeFormat;
  if (!spec.every.empty()) query.every = parseSpan("--every", spec.every);
  if (!spec.compare.empty()) query.compare = parseSpan("--compare", spec.compare);

  const Period period = query.periodAt(spec.now);
  query.movesWithPresent = period.sinceMoves || period.untilMoves;
  const std::optional<Instant> since = query.filter.since = period.since;
  const std::optional<Instant> until = query.filter.until = period.until;
  if (since && (!spec.until.empty() || query.compare) && since >= until) {
    failUsage(concat("--since (", zone.format(*since), ") is not before --until (", zone.format(until.value_or(0)),
                     "), so no line could match"));
  }
}

// Unlike a key, the value of --set may be a constant: a text in quotes, or a number that cannot be a column's number.
Expression parseDefinedValue(Lexer& lexer, ParseContext& context) {
  const std::string_view text = trim(lexer.rest());
  const bool mayBeColumn = columnNumber(concat("c", text)) > 0;
  if (mayBeColumn && !context.isStored()) {
    lexer.fail(concat(text, " could be a column or a constant; write c", text, " for the column, or (", text,
                      ") for the constant"));
  }
  const bool mayBeConstant = text.find_first_of("'\"(") == 0 || (!mayBeColumn && parseNumber(text));
  return (mayBeConstant ? parseValue : parseExpression)({lexer, context}, Names::kSpaced);
}

std::string takeDefinedName(Lexer& lexer) {
  const std::string name = lexer.quoted("`").value_or("");
  return name.empty() ? std::string(trim(lexer.take(lexer.rest().find('=')))) : name;
}

// Returns whether the expression has a field that one of these values of --set defines.
bool namesAnyOf(std::span<const std::string> sets, const Expression& expression) {
  return std::ranges::any_of(sets, [&](const std::string& definition) {
    Lexer lexer("--set", definition);
    return expression.anyOutsideOver([name = takeDefinedName(lexer)](const Expression& part) {
      return part.kind == Expression::Kind::kField && sameName(part.name, name);
    });
  });
}

ArrayItems parseEach(const std::string& text, ParseContext& context) {
  Lexer lexer("--each", text);
  const bool splits = lexer.acceptCall("split");
  ArrayItems items{parseExpression({lexer, context}, Names::kSpaced)};
  if (splits) {
    items.separator = unescapedSeparator(lexer.accept(",") ? lexer.quoted("'\"").value_or("") : "");
    if (items.separator->empty() || !lexer.accept(")")) lexer.fail("expected split(f,'SEP')");
  }
  if (items.source.has(Expression::Kind::kOver))
    lexer.failAt(0, "--each cannot have `over`, because --each is applied first");
  items.name = lexer.acceptWord("as") ? parseName(lexer) : items.source.baseName();
  if (!lexer.atEnd()) lexer.fail("expected 'as NAME' or the end; give --each again for an array within the item");
  return items;
}

// --time-field may use a field of --set, and --set may use the record's time. So the time field is resolved again after
// each definition.
void parseDefinitions(ParsedQuery& query) {
  const QuerySpec& spec = query.spec;
  ParseContext& context = query.context;
  const auto resolveTimeField = [&] {
    context.timeField.reset();
    context.timeField = spec.timeField.empty() ? context.definitions.find("time")
                                               : parseWholeExpression({"--time-field", spec.timeField}, context);
  };
  resolveTimeField();
  query.arrays.clear();
  if (spec.each.size() > kMaxArrays) failUsage(concat("--each can be given at most ", kMaxArrays, " times"));
  // An --each comes right after the last --set that it names, so that each of the two options can use the other.
  const auto addArraysBefore = [&](std::span<const std::string> laterSets) {
    while (query.arrays.size() < spec.each.size()) {
      ArrayItems items = parseEach(spec.each[query.arrays.size()], context);
      if (namesAnyOf(laterSets, items.source)) return;
      context.definitions.addArrayItem(items.name, query.arrays.size());
      query.arrays.push_back(std::move(items));
      resolveTimeField();
    }
  };
  for (const std::string& definition : spec.set) {
    addArraysBefore({&definition, spec.set.data() + spec.set.size()});
    Lexer lexer("--set", definition);
    const std::string name = takeDefinedName(lexer);
    if (name.empty() || isDigits(name) || !lexer.accept("="))
      lexer.failAt(0, "expected NAME=EXPRESSION, as in kb=bytes/1000");
    Expression value = parseDefinedValue(lexer, context);
    expectEndOfItem(lexer, "the end");
    if (!lexer.atEnd()) lexer.fail("expected the end; give --set again for another field");
    context.definitions.add(name, std::move(value));
    resolveTimeField();
  }
  addArraysBefore({});
  if (spec.operation == Operation::kCountPatterns && !spec.field.empty()) {
    context.definitions.add("pattern",
                            callOf(Function::kMask, {parseWholeExpression({"--field", spec.field}, context)}));
  } else if (spec.operation == Operation::kCountPatterns && !context.definitions.find("pattern")) {
    context.definitions.add("pattern", maskOfMessage());
  }
}

std::optional<Instant> parseGap(const std::string& text) {
  if (equalIgnoringCase(text, "none")) return std::nullopt;
  const std::optional<Instant> gap = parseAge(text.empty() ? "30m" : text);
  if (!gap)
    failUsage(
        concat("--gap: ", quote(text), " is not a length of time; use one such as 30m or 1h30m, or the word none"));
  return gap;
}

// After this call, names refer to the fields of a visit, so the definitions of --set are parsed again.
void switchToVisits(ParsedQuery& query) {
  const QuerySpec& spec = query.spec;
  VisitOptions& visits = query.visits.emplace(VisitOptions{query.context});
  ParseContext& context = query.context;
  const bool isSet = context.definitions.find("visitor").has_value();
  visits.visitor = parseKeys({"--visitor", spec.visitor.empty() && isSet ? "visitor" : spec.visitor}, context);
  if (!spec.page.empty()) visits.page = parseWholeExpression({"--page", spec.page}, context);
  visits.gap = parseGap(spec.gap);
  for (const std::string& step : spec.steps) visits.steps.push_back(parseWholeCondition({"--step", step}, context));
  context.definitions = fieldsOfVisit();
  const std::vector<ArrayItems> ofPageViews = query.arrays;
  parseDefinitions(query);
  query.arrays = ofPageViews;
}

void parseRecordOrder(ParsedQuery& query) {
  const QuerySpec& spec = query.spec;
  if (spec.reverse && spec.sort.empty()) failUsage("--reverse needs --sort, as in --sort time");
  for (const SortItem& item : sortItems(spec.sort)) {
    const auto titled = std::ranges::find_if(query.by, [&](const Key& key) { return key.column.title == item.text; });
    Expression by =
        titled != query.by.end() ? titled->expression : parseWholeExpression({"--sort", item.text}, query.context);
    query.recordOrder.push_back(
        {orRecordTime(std::move(by), query.context), item.isDescending.value_or(false) != spec.reverse});
  }
  // A search must not lose a match for lack of a time.
  const bool isByTime =
      query.recordOrder.size() == 1 && query.recordOrder[0].by.canonical == query.context.recordTime().canonical;
  if (spec.match && isByTime) query.recordOrder[0].by = Expression::ofTimeIfAny();
}

// JSON may spell any character as an escape, so the text that a reader sees is searched too.
Expression parseMatch(const std::string& pattern, ParseContext& context) {
  Lexer lexer("search", pattern);
  const Expression line = fieldResolver().resolve({"_line"}, lexer, context);
  ComparisonBuilder builder(Comparison::Kind::kMatches, line, {lexer, context});
  builder.add({pattern});
  const std::shared_ptr<const Comparison> matches = builder.finish();
  return anyOf(std::array{comparisonOf(line, matches), comparisonOf(callOf(Function::kIfEscaped, {line}), matches)});
}

void parseLineRules(ParsedQuery& query) {
  const QuerySpec& spec = query.spec;
  ParseContext& context = query.context;
  query.scan.definitions = context.definitions;
  query.scan.timeField = context.timeField;
  query.scan.hasArrayItems = !query.arrays.empty();
  query.scan.minFields = spec.minFields.value_or(0);
  std::vector<std::string> databases = spec.geoip;
  for (std::string& path : databases) path = context.files.locate(path);
  query.scan.geoIp = std::make_shared<GeoIpDatabases>(std::move(databases));
  if (!spec.extract.empty()) query.scan.extract = LinePattern::ofUser(spec.extract);
  for (const std::string& item : listItems("--require", spec.require)) {
    query.filter.required.push_back(parseWholeExpression({"--require", item}, context));
  }
}

WordItems parseWordOptions(const QuerySpec& spec, ParseContext& context) {
  const std::string field = spec.field.empty() ? "_line" : spec.field;
  WordItems options{parseWholeExpression({"--field", field}, context), spec.lower, spec.words};
  std::vector<std::string> stopwords;
  if (!spec.stopwords.empty()) {
    for (std::string& line : context.files.readLines(spec.stopwords)) {
      std::ranges::replace_if(line, isSpace, ' ');
      for (const std::string_view word : split(line, ' ')) stopwords.emplace_back(spec.lower ? lowerCase(word) : word);
    }
    options.stopwords = std::make_shared<TextSet>(stopwords.begin(), stopwords.end());
  }
  options.needsUtf8 = spec.lower || spec.words || std::ranges::any_of(stopwords, isNonAsciiUtf8);
  options.canonical = concat(options.source.canonical, spec.lower, spec.words, checksum(join(stopwords, " ")));
  return options;
}

}  // namespace

// If --since is a time, and not a bare day such as `today`, then --until 14:30 means the next 14:30 after it.
Period ParsedQuery::periodAt(Instant now) const {
  Period period{.present = now};
  if (!spec.since.empty()) {
    const TypedTime since = parseTypedTime("--since", spec.since, context.zone, now);
    period.since = since.instant;
    period.sinceMoves = since.isRelative;
    period.isUpToPresent = since.isRelative || !spec.failIf.empty();
  }
  if (spec.until.empty()) {
    // A rate or a comparison is of the time up to the present, so it must not count what is dated later.
    period.untilMoves = (period.sinceMoves && usesRate(spec)) || compare;
    if (period.untilMoves) period.until = now;
    return period;
  }
  const bool namesDayAlone = std::ranges::all_of(spec.since, isLetter);
  const std::optional<TypedTime> start = namesDayAlone ? std::nullopt : momentIn(trim(spec.since), context.zone, now);
  const std::optional<Instant> next = start ? nextOnClock(spec.until, context.zone, start->instant) : std::nullopt;
  const TypedTime until =
      next ? TypedTime{*next, period.sinceMoves} : parseTypedTime("--until", spec.until, context.zone, now);
  period.until = until.instant;
  period.untilMoves = until.isRelative;
  return period;
}

void ParsedQuery::forEachExpression(const std::function<void(const Expression& part)>& visit) const {
  const auto visitAll = [&](const std::vector<Expression>& list) {
    for (const Expression& expression : list) expression.forEach(visit);
  };
  visitAll(scan.definitions.all());
  for (const ArrayItems& items : arrays) items.source.forEach(visit);
  visitAll(filter.required);
  visitAll(filter.where);
  if (scan.timeField) scan.timeField->forEach(visit);
  for (const Key& key : per) key.expression.forEach(visit);
  for (const Key& key : by) key.expression.forEach(visit);
  if (pivot && !(every && pivot->column.typed == "time")) pivot->expression.forEach(visit);
  if (when) when->forEach(visit);
  if (visits) {
    for (const Key& key : visits->visitor) key.expression.forEach(visit);
    visitAll(visits->steps);
    if (visits->page) visits->page->forEach(visit);
  }
  for (const SortColumn& column : recordOrder) column.by.forEach(visit);
  for (const AggregateCall& call : values.calls) {
    visitAll(call.argument.expressions);
    if (call.argument.onlyIf) call.argument.onlyIf->forEach(visit);
  }
  words.source.forEach(visit);
}

bool ParsedQuery::usesOver() const {
  bool isUsed = false;
  forEachExpression([&](const Expression& part) { isUsed |= part.kind == Expression::Kind::kOver; });
  return isUsed;
}

std::vector<std::string> ParsedQuery::fieldNames() const {
  std::vector<std::string> names;
  forEachExpression([&](const Expression& part) {
    if (part.kind != Expression::Kind::kField || scan.provides(part.name)) return;
    names.push_back(part.name);
    if (part.isOptional) names.push_back(part.name + "?");
  });
  return names;
}

std::vector<std::string> ParsedQuery::rankedFieldNames() const {
  std::vector<std::string> names;
  const auto addName = [&](const Expression& part) {
    if (part.kind == Expression::Kind::kField && part.staticType.type == KeyType::kText &&
        part.staticType.unit == Unit::kNone)
      names.push_back(part.name);
  };
  for (const AggregateCall& call : values.calls) {
    if (picksByOrder(call.aggregate.spec.kind)) call.argument.expressions[0].forEach(addName);
  }
  forEachExpression([&](const Expression& part) {
    if (part.seriesFunction && picksByOrder(part.seriesFunction->aggregate.kind)) part.arguments[0].forEach(addName);
  });
  return names;
}

std::set<const LookupTable*> ParsedQuery::lookupTables() const {
  std::set<const LookupTable*> tables;
  forEachExpression([&](const Expression& part) { tables.insert(part.constants.table.get()); });
  tables.erase(nullptr);
  return tables;
}

std::vector<bool> ParsedQuery::setsUsedWith(std::vector<Expression> others) const {
  others.insert(others.end(), filter.required.begin(), filter.required.end());
  for (const ArrayItems& items : arrays) others.push_back(items.source);
  others.insert(others.end(), filter.where.begin(), filter.where.end());
  if (filter.since || filter.until || !spec.timeField.empty()) others.push_back(context.recordTime());
  std::vector<bool> isUsed = context.definitions.usedBy(others);
  isUsed.resize(spec.set.size());
  return isUsed;
}

bool ParsedQuery::needsRecordTime() const {
  bool isNeeded = (filter.since || filter.until || every || visits) && !scan.timeField;
  forEachExpression([&](const Expression& part) {
    isNeeded |= part.kind == Expression::Kind::kRecordTime || (part.seriesFunction && part.seriesFunction->within);
  });
  return isNeeded && !scan.provides("time");
}

ParsedQuery withDefaultVisits(ParsedQuery query) {
  query.spec.operation = Operation::kCountVisits;
  query.visits = {.pageViewContext = query.context, .gap = parseGap("")};
  query.context.definitions = fieldsOfVisit();
  return query;
}

std::string conditionOfWhen(const QuerySpec& spec) {
  return spec.when.size() == 1 ? spec.when[0] : concat("(", join(spec.when, ") and ("), ")");
}

std::vector<Key> parseKeys(Lexer lexer, ParseContext& context) {
  std::vector<Key> keys;
  if (lexer.atEnd()) return keys;
  do {
    const std::size_t start = lexer.offset();
    Lexer ahead = lexer;
    const bool isFixed = ahead.quoted("'\"") && ahead.acceptWord("as");
    Key& key = keys.emplace_back(Key{(isFixed ? parseValue : parseExpression)({lexer, context}, Names::kSpaced), {}});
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

ParsedQuery parseQuery(QuerySpec typed, OptionFiles files) {
  ParsedQuery query{std::move(typed), {}};
  const QuerySpec& spec = query.spec;
  ParseContext& context = query.context = {Zone(), spec.now, std::move(files)};
  const bool isOfVisits = spec.operation == Operation::kCountVisits;
  context.isOfVisits = isOfVisits;
  context.sumsFirstPages = spec.sumsFirstPages;
  // A stored result of visits is planned anew on another machine, so it takes the files along.
  if (isOfVisits && !context.files.copies) context.files.copies = std::make_shared<OptionFiles::Copies>();
  parseTimeOptions(query);
  parseDefinitions(query);
  parseLineRules(query);
  if (isOfVisits) switchToVisits(query);
  if (spec.match) query.filter.where.push_back(parseMatch(*spec.match, context));
  for (const std::string& condition : spec.where)
    query.filter.where.push_back(parseWholeCondition({"--where", condition}, context));
  query.by = parseKeys(spec.fields.empty() ? Lexer("--by", spec.by) : Lexer("--fields", spec.fields), context);
  query.per = parseKeys({"--per", spec.per}, context);
  query.words = parseWordOptions(spec, context);
  for (Key& key : parseKeys({"--pivot", spec.pivot}, context)) {
    if (std::exchange(query.pivot, std::move(key))) failUsage("--pivot takes one key");
  }
  if (!spec.agg.empty()) query.values = parseValueList(spec.agg, context);
  if (!spec.when.empty()) query.when = parseWholeCondition({"--when", conditionOfWhen(spec)}, context);
  if (spec.operation == Operation::kPrintRecords) parseRecordOrder(query);
  if (!needsZone(spec) && !query.rankedFieldNames().empty()) context.zone = Zone::named("local");
  query.scan.outputZone = context.zone;
  return query;
}

}  // namespace logmill

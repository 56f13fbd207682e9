#include "query/syntax/result_resolver.h"

#include <algorithm>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/field.h"
#include "query/hints.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/over_parser.h"
#include "query/syntax/value_list.h"
#include "value/column.h"

namespace logmill {
namespace {

// Takes a bracket and everything up to its closing bracket, or a quoted text, or else one byte.
void takePiece(Lexer& lexer) {
  if (lexer.quoted("'\"`")) return;
  if (lexer.take(1) != "(") return;
  const Lexer::NestingGuard nesting(lexer);
  while (!lexer.accept(")")) {
    if (lexer.atEnd()) lexer.fail("expected ')'");
    takePiece(lexer);
  }
}

// Returns whether running() may add the value up over buckets. It may not for a mean, a ratio or the like, whose sum
// would look like the value for all of those buckets together, and be wrong.
bool isAdditive(const Expression& value, const ResultSchema& schema) {
  using enum Expression::Kind;
  if (value.definition) return isAdditive(*value.definition, schema);
  if (value.kind == kAggregate) {
    const AggregateKind kind = schema.aggregates[value.column].spec.kind;
    return kind == AggregateKind::kCount || kind == AggregateKind::kCountIf || kind == AggregateKind::kSum;
  }
  // The shares of a single series are all of the same total.
  if (value.kind == kRowCall && (value.rowFunction != RowFunction::kShare || schema.keys.size() > 1)) return false;
  if (value.isCallOf(Function::kDivide) && value.arguments[1].kind != kLiteral) return false;
  const bool isCondition = value.kind >= kComparison;
  return isCondition ||
         std::ranges::all_of(value.arguments, [&](const Expression& each) { return isAdditive(each, schema); });
}

}  // namespace

std::optional<Expression> ResultResolver::take(Lexer& lexer, ParseContext& context) {
  if (std::optional<Expression> column = takeColumnWithEnding(lexer)) return column;
  if (startsWithOver(lexer) && !context.isStored()) return takeKeyWithOver(lexer);
  if (Lexer ahead = lexer; startsWithAggregate(lexer)) {
    const std::string_view word = ahead.operand();
    const std::vector<std::string> titles = schema_.titles();
    const bool isTitle = !ahead.accept("(") && std::ranges::count(titles, word) > 0;
    if (std::optional<Expression> aggregate = isTitle ? std::nullopt : takeAggregate(lexer, context)) return aggregate;
  }
  if (std::optional<Expression> call = takeRowCall(lexer, context)) return call;
  return takeColumn(lexer);
}

std::optional<Expression> ResultResolver::takeAggregate(Lexer& lexer, ParseContext& /*context*/) {
  for (std::size_t index = 0; index < schema_.aggregates.size(); ++index) {
    const std::string& typed = schema_.aggregates[index].typed;
    Lexer ahead = lexer;
    const bool isWhole =
        typed.ends_with(')') ? ahead.accept(typed) : ahead.operand() == typed && !Lexer(ahead).accept("(");
    if (!isWhole) continue;
    lexer = ahead;
    return schema_.aggregateAt(index);
  }
  return std::nullopt;
}

// A column may be named by its expression as typed, such as sum(a)/2. The name may include operators only if no other
// operator stands beside it.
std::optional<Expression> ResultResolver::takeColumn(Lexer& lexer) const {
  const std::size_t start = lexer.offset();
  for (const bool takesOperators : {true, false}) {
    Lexer ahead = lexer;
    if ((takesOperators ? ahead.word() : ahead.operand()).empty()) continue;
    const bool isCall = ahead.touchesBracket();
    if (isCall) takePiece(ahead);
    if (takesOperators && (lexer.followsArithmetic() || ahead.startsWithArithmetic())) continue;
    const std::optional<std::size_t> column = schema_.findColumn(ahead.since(start));
    if (!column && isCall && !takesOperators && startsWithAggregate(lexer))
      lexer.fail(unknownColumnText(ahead.since(start)));
    Lexer further = ahead;
    const bool isStartOfLonger = !further.operand().empty() && schema_.findColumn(further.since(start));
    if (!column || isStartOfLonger) continue;
    lexer = ahead;
    return schema_.columnAt(*column);
  }
  return std::nullopt;
}

std::optional<Expression> ResultResolver::takeRowCall(Lexer& lexer, ParseContext& context) {
  const std::size_t start = lexer.offset();
  Lexer ahead = lexer;
  const std::string name = lowerCase(ahead.operand());
  const auto* found = std::ranges::find(kRowFunctionNames, name);
  if (found == kRowFunctionNames.end() || !ahead.accept("(")) return std::nullopt;
  lexer = ahead;
  const Lexer::NestingGuard nesting(lexer);
  const Expression argument = parseExpression({lexer, context, *this}, Names::kSpaced);
  lexer.expect(")");

  using enum RowFunction;
  const auto function = static_cast<RowFunction>(found - kRowFunctionNames.begin());
  if (function == kShare && usesRowFunction(argument, {kShare, kRunning, kChange, kRate}))
    lexer.failAt(start, "share() cannot contain share(), running(), change() or rate()");
  if (function == kRunning && !context.isStored() && !isAdditive(argument, schema_)) {
    lexer.failAt(start,
                 "running() adds up rows, which is right only for counts and sums; for a running mean, write "
                 "running(sum(f))/running(count)");
  }
  const bool isPercent = function == kShare || function == kChange;
  const Unit ofRate = argument.staticType.unit == Unit::kBytes ? Unit::kBytesPerSecond : Unit::kNone;
  return rowCallOf(
      function, {argument},
      {KeyType::kNumber, isPercent ? Unit::kPercent : (function == kRate ? ofRate : argument.staticType.unit)});
}

// A name such as p95(duration)_change goes on after its bracket.
std::optional<Expression> ResultResolver::takeColumnWithEnding(Lexer& lexer) const {
  Lexer ahead = lexer;
  const std::size_t start = ahead.offset();
  if (ahead.operand().empty() || !ahead.touchesBracket() || !contains(ahead.rest(), ")_")) return std::nullopt;
  takePiece(ahead);
  const std::optional<std::size_t> column =
      ahead.operand().starts_with('_') ? schema_.findColumn(ahead.since(start)) : std::nullopt;
  if (!column) return std::nullopt;
  lexer = ahead;
  return schema_.columnAt(*column);
}

Expression ResultResolver::takeKeyWithOver(Lexer& lexer) const {
  std::optional<std::size_t> longest;
  const std::vector<KeyColumn>& keys = schema_.keys;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const std::string& typed = keys[index].typed;
    if (startsWithOver({"", typed}) && lexer.rest().starts_with(typed) &&
        (!longest || typed.size() > keys[*longest].typed.size()))
      longest = index;
  }
  if (!longest) {
    lexer.fail(
        "`over` gives a field of each record, and not a value of a group; put it in --by or --where, or inside an "
        "aggregate, as in max(count over ip)");
  }
  lexer.take(keys[*longest].typed.size());
  return schema_.columnAt(*longest);
}

// A table of patterns also shows `level`, `first` and `last`, which come from hidden aggregates.
std::optional<Expression> ResultResolver::columnOfPatterns(std::string_view name) const {
  const std::size_t trend = schema_.indexOf(AggregateKind::kTrend).value_or(0);
  if (trend == 0) return std::nullopt;
  if (sameName(name, "level"))
    return rowCallOf(RowFunction::kLevelOfSeverity, {schema_.aggregateAt(trend - 1)}, {.isLevel = true});
  if (!sameName(name, "first") && !sameName(name, "last")) return std::nullopt;
  return rowCallOf(sameName(name, "first") ? RowFunction::kFirstOfTrend : RowFunction::kLastOfTrend,
                   {schema_.aggregateAt(trend)}, {KeyType::kTime});
}

Expression ResultResolver::resolve(const TypedName& name, const Lexer& lexer, const ParseContext& /*context*/) {
  const std::optional<std::size_t> column = schema_.findColumn(concat(name.text, name.isOptional ? "?" : ""));
  if (column) return schema_.columnAt(*column);
  if (std::optional<Expression> ofPatterns = columnOfPatterns(name.text)) return *std::move(ofPatterns);
  return resolveOther(name, lexer);
}

Expression ResultResolver::resolveOther(const TypedName& name, const Lexer& lexer) {
  lexer.failAt(name.offset, unknownColumnText(name.text));
}

bool ResultResolver::knows(std::string_view word, const ParseContext& /*context*/) const {
  return std::ranges::any_of(schema_.titles(), [word](const std::string& title) { return sameName(title, word); });
}

std::string ResultResolver::unknownColumnText(std::string_view name) const {
  std::vector<std::string> titles = schema_.titles();
  if (columnOfPatterns("level")) titles.insert(titles.end(), {"level", "first", "last"});
  return concat("no output column is named ", quote(name),
                columnNumber(name) > 0 ? "; a number is a column of the input, and not a column of the result"
                                       : suggestion(name, titles),
                "\nThe columns are: ", printable(join(titles, ", ")));
}

std::string ResultResolver::unknownFunctionText(std::string_view name) const {
  if (equalIgnoringCase(name, "histogram"))
    return "histogram() gives several columns, so it must be a whole item of --agg";
  std::vector<std::string> names = aggregateNames();
  names.insert(names.end(), kRowFunctionNames.begin(), kRowFunctionNames.end());
  return concat("unknown aggregate ", quote(name), adviceFor(WordKind::kAggregate, name, names),
                "\nThe aggregates are ", join(names, ", "));
}

void checkFitsSchema(const Expression& expression, const ResultSchema& schema) {
  if (!schema.every && usesRowFunction(expression, {RowFunction::kRunning, RowFunction::kChange}))
    failUsage("running() and change() work on time buckets, so they need --every");
  if (!schema.every && !schema.period.withBothEnds() && usesRowFunction(expression, {RowFunction::kRate}))
    failUsage("rate() needs a length of time: --every, or --since with --until, or an age such as --since 5m");
  forEachInSeconds(expression, [](const Expression& part) {
    if (part.staticType.unit != Unit::kSeconds && !isFromName(part.staticType.unit)) failUnknownUnit(part.baseName());
  });
}

std::vector<std::string> listItems(std::string_view option, std::string_view list) {
  std::vector<std::string> items;
  Lexer lexer(option, list);
  if (lexer.atEnd()) return items;
  do {
    const std::size_t start = lexer.offset();
    while (!lexer.atEndOfItem()) takePiece(lexer);
    items.emplace_back(lexer.since(start));
  } while (lexer.accept(","));
  return items;
}

std::vector<SortItem> sortItems(std::string_view list) {
  std::vector<SortItem> items;
  for (const std::string& item : listItems("--sort", list)) {
    const std::size_t space = item.rfind(' ');
    const std::string ending = space == kNotFound ? "" : lowerCase(item.substr(space + 1));
    const bool hasDirection = ending == "asc" || ending == "desc";
    items.push_back({hasDirection ? std::string(trim(item.substr(0, space))) : item,
                     hasDirection ? std::optional(ending == "desc") : std::nullopt});
  }
  return items;
}

}  // namespace logmill

#include "query/syntax/value_list.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "aggregate/aggregation.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "query/hints.h"
#include "query/syntax/comparison_builder.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/over_parser.h"
#include "query/syntax/result_resolver.h"
#include "query/syntax/units.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {
namespace {

using ArgumentKind = AggregateArgument::Kind;

std::optional<AggregateSpec> specNamed(const std::string& name) {
  using enum AggregateKind;
  static const std::map<std::string, AggregateKind> kKinds = {
      {"count", kCount}, {"pct", kPct},           {"sum", kSum},     {"avg", kAvg},   {"min", kMin},
      {"max", kMax},     {"distinct", kDistinct}, {"first", kFirst}, {"last", kLast}, {"stddev", kStandardDeviation}};
  if (const auto known = kKinds.find(name); known != kKinds.end()) return AggregateSpec{known->second};
  const std::optional<Decimal> percent =
      name == "median" ? wholeDecimal(50) : (name.starts_with('p') ? parseNumber(name.substr(1)) : std::nullopt);
  return percent ? std::optional(AggregateSpec{.kind = kPercentile, .percent = *percent}) : std::nullopt;
}

class AggregateParser {
 public:
  AggregateParser(Lexer& lexer, ParseContext& context, AggregateScope scope)
      : parsing_{lexer, context}, lexer_(lexer), context_(context), scope_(scope) {}

  AggregateCall parse() {
    const std::size_t start = lexer_.offset();
    AggregateSpec& spec = aggregate_.spec = specNamed(lowerCase(lexer_.operand())).value_or(AggregateSpec());
    if (spec.percent < 0 || spec.percent > wholeDecimal(100))
      lexer_.failAt(start, "a percentile is from p0 to p100, as in p99.9");
    if (lexer_.accept("(")) {
      const Lexer::NestingGuard nesting(lexer_);
      const bool wasInAggregate = std::exchange(context_.isInAggregate, true);
      rejectAmbiguousNumber();
      spec.kind == AggregateKind::kCount ? parseCount() : parseArgument();
      if (lexer_.acceptWord("if")) addCondition();
      if (spec.kind == AggregateKind::kSum && context_.isOfVisits && !isOfFirstPage_) sumOverPages();
      close();
      context_.isInAggregate = wasInAggregate;
    }
    aggregate_.typed = lexer_.since(start);
    return {std::move(aggregate_), std::move(argument_)};
  }

 private:
  // count(1) and sum(1) are refused, since they count rows in SQL, while here a number alone is a column.
  void rejectAmbiguousNumber() {
    Lexer ahead = lexer_;
    const std::string_view number = ahead.operand();
    const bool isAlone = isDigits(number) && (ahead.accept(")") || ahead.acceptWord("if"));
    const bool isSum = aggregate_.spec.kind == AggregateKind::kSum && number == "1";
    if (!isAlone || context_.isStored() || (!isSum && aggregate_.spec.kind != AggregateKind::kCount)) return;
    lexer_.fail(concat(number, " could be a column or a constant; write ", isSum ? "sum" : "count", "(c", number,
                       ") for the column, or count for the number of records"));
  }

  // In a query on visits, sum(f) of a page view's field adds up all of a visit's page views. Its `if` then tests each
  // page view, unless the condition is about the visit.
  void sumOverPages() {
    Expression& value = argument_.expressions[0];
    const bool hasField = value.has(Expression::Kind::kField) || value.has(Expression::Kind::kArrayItem);
    if (!hasField || dependsOnVisit(value, context_.recordTime())) return;
    if (argument_.onlyIf && !dependsOnVisit(*argument_.onlyIf, context_.recordTime()))
      value = callOf(Function::kIf, {*std::exchange(argument_.onlyIf, std::nullopt), value});
    value = pageTotalOf(value);
    argument_.canonical += " of pages";
  }

  void close() {
    if (lexer_.accept(")")) return;
    const bool endsInCondition = argument_.onlyIf || argument_.kind == ArgumentKind::kCondition;
    if (endsInCondition && !lexer_.atEnd()) failAfterCondition(lexer_);
    lexer_.fail(concat("expected ')'",
                       lexer_.startsWithComparison() ? "; a condition goes in count(COND), or in sum(f if COND)" : ""));
  }

  void parseCount() {
    Lexer ahead = lexer_;
    const bool isOnlyCondition = ahead.acceptWord("if") && !ahead.touchesBracket();
    if (isOnlyCondition || lexer_.rest().starts_with(')') || lexer_.accept("*")) return;
    if (ahead = lexer_;
        !startsWithOver(ahead) && ahead.acceptWord("distinct") && (ahead.touchesBracket() || !ahead.word().empty()))
      lexer_.fail("did you mean distinct(FIELD)?");
    aggregate_.spec.kind = AggregateKind::kCountIf;
    parseArgument();
  }

  void addCondition() {
    if (aggregate_.spec.kind != AggregateKind::kCount) {
      argument_.canonical += concat(" if ", argument_.onlyIf.emplace(parseCondition(parsing_)).canonical);
      return;
    }
    aggregate_.spec.kind = AggregateKind::kCountIf;
    parseArgument();
  }

  void parseArgument() {
    AggregateKind& kind = aggregate_.spec.kind;
    if (kind == AggregateKind::kCountIf || kind == AggregateKind::kPct) {
      argument_.kind = ArgumentKind::kCondition;
      if (kind == AggregateKind::kPct) aggregate_.unit = Unit::kPercent;
      return add(parseCondition(parsing_));
    }
    if (kind == AggregateKind::kDistinct) {
      argument_.kind = ArgumentKind::kTexts;
      do {
        add(parseExpression(parsing_, Names::kSpaced));
      } while (lexer_.accept(","));
      return;
    }

    const bool saysFirst =
        context_.isOfVisits && kind == AggregateKind::kSum && !startsWithOver(lexer_) && lexer_.acceptCall("first");
    isOfFirstPage_ = saysFirst || context_.sumsFirstPages;
    Expression value = parseExpression(parsing_, Names::kSpaced);
    if (saysFirst) lexer_.expect(")");
    if (picksByTime(kind) && orRecordTime(value, context_).canonical == context_.recordTime().canonical) {
      kind = kind == AggregateKind::kFirst ? AggregateKind::kMin : AggregateKind::kMax;
      value = context_.recordTime();
    }
    aggregate_.mayBeTime =
        picksByOrder(kind) && (value.staticType.isTime() || value.canonical == context_.recordTime().canonical);
    aggregate_.unit = value.staticType.unit;
    argument_.kind = aggregate_.mayBeTime ? ArgumentKind::kNumbersOrTimes : ArgumentKind::kNumbers;
    add(std::move(value));
    if (!picksByTime(kind) || scope_ == AggregateScope::kSeries) return;
    argument_.kind = ArgumentKind::kTextAndTime;
    add(context_.recordTime());
  }

  void add(Expression expression) {
    argument_.canonical += argument_.expressions.emplace_back(std::move(expression)).canonical;
  }

  Parsing parsing_;
  Lexer& lexer_;
  ParseContext& context_;
  AggregateScope scope_;
  Aggregate aggregate_;
  AggregateArgument argument_;
  bool isOfFirstPage_ = false;
};

// Collects each aggregate, and accepts any other name, since it may be the name of a key.
class Collector final : public ResultResolver {
 public:
  Collector(ResultSchema& schema, ValueList& list) : ResultResolver(schema), schema_(schema), list_(list) {}

  Expression add(AggregateCall call) {
    schema_.aggregates.push_back(call.aggregate);
    list_.calls.push_back(std::move(call));
    return schema_.aggregateAt(schema_.aggregates.size() - 1);
  }

 private:
  std::optional<Expression> takeAggregate(Lexer& lexer, ParseContext& context) override {
    if (std::optional<Expression> known = ResultResolver::takeAggregate(lexer, context)) return known;
    return add(parseAggregate(lexer, context));
  }

  Expression resolveOther(const TypedName& name, const Lexer& /*lexer*/) override {
    return Expression::ofField(name.text);
  }

  ResultSchema& schema_;
  ValueList& list_;
};

class ValueResolver final : public ResultResolver {
 public:
  using ResultResolver::ResultResolver;

 private:
  Expression resolveOther(const TypedName& name, const Lexer& lexer) override {
    const std::vector<std::string> names = aggregateNames();
    const std::string word = lowerCase(name.text);
    const bool isAggregate = startsWithAggregate({"", word + "("});
    if (isAggregate || std::ranges::count(kRowFunctionNames, word) > 0) {
      lexer.failAt(
          name.offset + word.size(),
          concat("expected '(', as in ", word, word == "pct" ? "(status=5xx)" : (isAggregate ? "(bytes)" : "(count)")));
    }
    const std::string advice = adviceFor(WordKind::kAggregate, word, names);
    lexer.failAt(name.offset,
                 concat(quote(name.text), " is not an aggregate or an earlier column",
                        contains(word, "-") ? "; to subtract, put spaces around the -"
                                            : (advice.empty() ? concat("; a field goes inside one, as in sum(",
                                                                       printable(name.text), ")")
                                                              : advice),
                        "\nThe aggregates are ", join(names, ", ")));
  }
};

// Turns a value of the current window into the same value of the earlier one.
class EarlierWindowMapper {
 public:
  explicit EarlierWindowMapper(std::size_t aggregatesOfWindow) : offset_(aggregatesOfWindow) {}

  Expression mapped(Expression value) {
    if (value.kind == Expression::Kind::kKey || value.kind == Expression::Kind::kLiteral) return value;
    if (value.kind == Expression::Kind::kAggregate && (value.column += offset_) >= 2 * offset_) throw DamagedBytes();
    value.isOfEarlierWindow = true;
    value.canonical = concat("before(", value.canonical, ")");
    for (Expression& argument : value.arguments) argument = mapped(std::move(argument));
    if (!value.definition) return value;
    // A column may be used many times by the next one, so each is mapped only once.
    std::shared_ptr<const Expression>& done = definitions_[value.canonical];
    if (!done) done = std::make_shared<const Expression>(mapped(*value.definition));
    value.definition = done;
    return value;
  }

 private:
  std::size_t offset_;
  std::map<std::string, std::shared_ptr<const Expression>> definitions_;
};

std::vector<Quantity> parseEdges(Lexer& lexer) {
  std::vector<Quantity> edges;
  if (!lexer.rest().starts_with(','))
    lexer.fail("expected the edges, as in histogram(duration,100ms,1s); for a row for each bin, use --by 'bucket(f)'");
  while (lexer.accept(",")) {
    const std::size_t start = lexer.offset();
    const std::optional<Quantity> edge = parseQuantity(lexer.word());
    if (!edge) lexer.failAt(start, "expected a number, a size or a duration");
    if (!edges.empty() && edge->value <= edges.back().value)
      lexer.failAt(start, "each edge must be above the one before");
    edges.push_back(*edge);
  }
  return edges;
}

struct HistogramColumn {
  std::string title;
  AggregateCall call;
};

// Parses histogram(f,EDGE,...) and any `as NAME` after it. The call stands for several aggregates: a count for each
// edge, a sum and a count. Each is typed as the call, followed by the ending of its title.
std::vector<HistogramColumn> parseHistogram(Parsing parsing) {
  Lexer& lexer = parsing.lexer;
  const std::size_t start = lexer.offset();
  lexer.acceptCall("histogram");
  const std::size_t startOfValue = lexer.offset();
  Expression value = parseExpression(parsing, Names::kSpaced);
  std::string name(lexer.since(startOfValue));
  const std::vector<Quantity> edges = parseEdges(lexer);
  const std::optional<Expression> onlyIf =
      lexer.acceptWord("if") ? std::optional(parseCondition(parsing)) : std::nullopt;
  lexer.expect(")");
  const std::string typed(lexer.since(start));
  if (lexer.acceptWord("as")) name = parseName(lexer);

  // The sum must be in the unit of the edges.
  if (std::ranges::count(edges, Quantity::Kind::kSeconds, &Quantity::kind) > 0)
    value = callOf(Function::kInKnownSeconds, {value});
  const auto compared = [&](Comparison::Kind kind, Decimal bound) {
    ComparisonBuilder builder(kind, value, parsing);
    builder.add({decimalText(bound)});
    return comparisonOf(value, builder.finish());
  };
  std::vector<HistogramColumn> columns;
  const auto add = [&](std::string_view ending, AggregateKind kind, const Expression& read) {
    const bool isSum = kind == AggregateKind::kSum;
    columns.push_back({concat(name, ending),
                       {{concat(typed, ending), {kind}, isSum ? value.staticType.unit : Unit::kNone},
                        {isSum ? AggregateArgument::Kind::kNumbers : AggregateArgument::Kind::kCondition,
                         {read},
                         onlyIf,
                         concat(read.canonical, onlyIf ? " if " + onlyIf->canonical : "")}}});
  };
  for (const Quantity& edge : edges) {
    add(concat(kHistogramEdge, decimalText(edge.value)), AggregateKind::kCountIf,
        compared(Comparison::Kind::kAtMost, edge.value));
  }
  add(kHistogramSum, AggregateKind::kSum, value);
  add(kHistogramCount, AggregateKind::kCountIf,
      anyOf(std::array{compared(Comparison::Kind::kAtMost, 0), compared(Comparison::Kind::kAbove, 0)}));
  return columns;
}

}  // namespace

std::vector<std::string> aggregateNames() {
  return {"count", "pct",    "sum",      "avg",   "min",  "max",      "median",
          "p95",   "stddev", "distinct", "first", "last", "histogram"};
}

bool startsWithAggregate(Lexer lexer) {
  const std::optional<AggregateSpec> spec = specNamed(lowerCase(lexer.operand()));
  return spec && (spec->kind == AggregateKind::kCount || lexer.accept("("));
}

AggregateCall parseAggregate(Lexer& lexer, ParseContext& context, AggregateScope scope) {
  return AggregateParser(lexer, context, scope).parse();
}

ValueList parseValueList(std::string_view text, ParseContext& context) {
  ValueList list;
  ResultSchema schema;
  Collector collector(schema, list);
  Lexer lexer("--agg", text);
  do {
    const std::size_t start = lexer.offset();
    if (lexer.atEndOfItem()) lexer.fail("expected an aggregate");
    if (Lexer(lexer).acceptCall("histogram")) {
      for (auto& [title, call] : parseHistogram({lexer, context})) {
        list.columns.push_back({title, call.aggregate.typed});
        schema.values.push_back({title, call.aggregate.typed, collector.add(std::move(call))});
      }
      expectEndOfItem(lexer, "',' or 'as NAME'");
      continue;
    }
    // An aggregate that is a whole item gets its own state, even if it is listed twice.
    Lexer ahead = lexer;
    std::optional<AggregateCall> lone;
    if (startsWithAggregate(lexer)) lone = parseAggregate(ahead, context);
    const bool isLone = lone && (ahead.atEndOfItem() || Lexer(ahead).acceptWord("as"));
    if (isLone) lexer = ahead;
    Expression value =
        isLone ? collector.add(*std::move(lone)) : parseExpression({lexer, context, collector}, Names::kSpaced);

    const std::string typed(lexer.since(start));
    list.columns.push_back({lexer.acceptWord("as") ? parseName(lexer) : typed, typed});
    schema.values.push_back({list.columns.back().title, typed, std::move(value)});
    if (Lexer(lexer).acceptWord("if"))
      lexer.fail("the condition goes inside the brackets, as in count(COND) or sum(f if COND)");
    expectEndOfItem(lexer, "',' or 'as NAME'");
  } while (lexer.accept(","));
  return list;
}

void resolveValues(ResultSchema& schema, bool isStored) {
  ParseContext context{
      .zone = schema.zone, .now = schema.period.present, .files = {.isSealed = isStored}, .mayReadFiles = false};
  for (KeyColumn& key : schema.keys) key.fixedText = Lexer("--by", key.typed).quoted("'\"");
  ValueResolver resolver(schema);
  EarlierWindowMapper mapper(schema.aggregates.size() / 2);
  for (ValueColumn& value : std::exchange(schema.values, {})) {
    const auto lone = std::ranges::find(schema.aggregates, value.typed, &Aggregate::typed);
    // With --compare, the columns come in threes: the value, its earlier value, and the change.
    const std::size_t place = schema.compare ? schema.values.size() % 3 : 0;
    if (place == 1) {
      value.expression = mapper.mapped(schema.values.back().expression);
    } else if (place == 2) {
      value.expression = rowCallOf(RowFunction::kChangeFromBefore,
                                   {schema.values.end()[-2].expression, schema.values.back().expression},
                                   {KeyType::kNumber, Unit::kPercent});
    } else if (lone != schema.aggregates.end()) {
      value.expression = schema.aggregateAt(static_cast<std::size_t>(lone - schema.aggregates.begin()));
    } else {
      value.expression = parseWholeExpression({"--agg", value.typed}, context, resolver);
    }
    checkFitsSchema(value.expression, schema);
    schema.values.push_back(std::move(value));
  }
  if (schema.aggregates.empty()) failUsage("--agg has no aggregate, such as count or sum(bytes)");
}

}  // namespace logmill

// Plans the stages of a query on visits.
#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/text.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "plan/comparison.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "query/planner.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/context.h"
#include "query/syntax/expression_parser.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

using ArgumentKind = AggregateArgument::Kind;

// A carried value is used far from its file, whose decimal mark and time layout are needed to read it. So it is cast to
// the type that its use needs while the page view is read.
enum class Need : std::uint8_t {
  kAsItIs,
  kNumber,
  kNumberOrTime,
  kKey,          // As it is, with the mark by which the Cluster stage knows a mask.
  kMaybeNumber,  // As it is, but with a decimal point.
};

// Finds each largest subtree that depends on only one page view, moves it to the Session stage's carried values, and
// leaves a kCarried leaf behind. It also notes which of a visit's own fields are used.
class CarriedValueSplitter {
 public:
  CarriedValueSplitter(SessionStage& session, const ParsedQuery& query)
      : session_(session), recordTime_(query.context.recordTime()) {}

  void split(Expression& expression, Need need = Need::kAsItIs) {
    if (isVisitStart(expression, recordTime_)) expression = expressionOf(VisitField::kTime);
    if (expression.kind == Expression::Kind::kVisitField) session_.usedFields.set(expression.column);
    if (expression.kind == Expression::Kind::kVisitField || expression.kind == Expression::Kind::kLiteral) return;
    if (expression.kind == Expression::Kind::kPageTotal) return total(expression);
    if (!dependsOnVisit(expression, recordTime_)) return carry(expression, need);
    // A binder makes one node for each canonical text, so an expression that was split for this need gets its own.
    expression.canonical += concat(" as ", static_cast<int>(need));
    if (expression.definition) return splitDefinition(expression, need);
    for (Expression& argument : expression.arguments) split(argument, needOf(argument, expression, need));
  }

  // The uses that need no cast share one carried value, so its spelling is decided once all of them are known.
  void finish() {
    for (const auto& [column, needs] : needsOfUncast_) {
      Expression& value = session_.carried[column];
      if (needs == std::set{Need::kKey} && value.staticType.type == KeyType::kPattern)
        value = callOf(Function::kMarkMask, {value});
      if (needs.contains(Need::kMaybeNumber)) value = callOf(Function::kWithPoint, {value});
    }
  }

 private:
  static Need needOf(const Expression& argument, const Expression& parent, Need parentNeed) {
    if (parent.kind == Expression::Kind::kComparison) {
      const Comparison& comparison = *parent.comparison;
      const bool isOrdering = comparison.kind >= Comparison::Kind::kBelow && !argument.staticType.isLevel;
      const bool hasTextBound = parent.arguments.size() == 1 && comparison.ranges.empty() && !comparison.instant;
      if (comparison.kind == Comparison::Kind::kAmong && !hasTextBound) return Need::kMaybeNumber;
      return isOrdering && !hasTextBound ? Need::kNumberOrTime : Need::kAsItIs;
    }
    const Cast cast = parent.kind == Expression::Kind::kCall ? infoOf(parent.function).takes : Cast::kText;
    if (cast == Cast::kChoice)
      return parent.function == Function::kIf && &argument == parent.arguments.data() ? Need::kAsItIs : parentNeed;
    if (cast == Cast::kNumberOrTime || cast == Cast::kTime) return Need::kNumberOrTime;
    if (cast == Cast::kNumeral) return Need::kMaybeNumber;
    return cast == Cast::kNumber ? Need::kNumber : Need::kAsItIs;
  }

  void carry(Expression& expression, Need need) {
    Expression value = expression;
    const bool isCast = need == Need::kNumber || need == Need::kNumberOrTime;
    if (isCast) {
      const bool isNumber = need == Need::kNumber;
      value = callOf(isNumber ? Function::kMultiply : Function::kAdd,
                     {std::move(value), Expression::ofNumber({wholeDecimal(isNumber ? 1 : 0)})});
    }
    const std::size_t column = addOnce(session_.carried, std::move(value));
    if (!isCast) needsOfUncast_[column].insert(need);
    expression = {.kind = Expression::Kind::kCarried,
                  .name = expression.baseName(),
                  .column = column,
                  .staticType = expression.staticType,
                  .canonical = concat("carried(", column, ")")};
  }

  void total(Expression& expression) {
    expression.name = expression.baseName();
    expression.column = addOnce(session_.totals, std::exchange(expression.arguments, {})[0]);
  }

  static std::size_t addOnce(std::vector<Expression>& values, Expression value) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(values, value.canonical, &Expression::canonical) - values.begin());
    if (index == values.size()) values.push_back(std::move(value));
    return index;
  }

  // A definition may be used many times by the next definition, so each is split only once.
  void splitDefinition(Expression& defined, Need need) {
    std::shared_ptr<const Expression>& done = definitions_[defined.canonical];
    if (!done) {
      Expression definition = *defined.definition;
      split(definition, need);
      done = std::make_shared<const Expression>(std::move(definition));
    }
    defined.definition = done;
  }

  SessionStage& session_;
  Expression recordTime_;
  std::map<std::string, std::shared_ptr<const Expression>> definitions_;
  std::map<std::size_t, std::set<Need>> needsOfUncast_;
};

void splitOffCarriedValues(const ParsedQuery& query, SessionStage& session, FilterStage& filter,
                           AggregateStage& aggregate) {
  CarriedValueSplitter splitter(session, query);
  for (Expression& condition : filter.where) splitter.split(condition);
  for (Expression& key : std::span(aggregate.keys).subspan(aggregate.schema.every ? 1 : 0))
    splitter.split(key, key.staticType.type == KeyType::kPattern ? Need::kKey : Need::kAsItIs);
  for (AggregateArgument& argument : aggregate.arguments) {
    const Need need = argument.kind == ArgumentKind::kNumbersOrTimes
                          ? Need::kNumberOrTime
                          : (argument.kind == ArgumentKind::kTextAndTime ? Need::kMaybeNumber : Need::kAsItIs);
    for (Expression& each : argument.expressions) {
      if (argument.kind == ArgumentKind::kTexts &&
          each.resolved().canonical == expressionOf(VisitField::kVisitor).canonical)
        each = expressionOf(VisitField::kVisitorNumber);
      splitter.split(each, argument.kind == ArgumentKind::kNumbers ? Need::kNumber : need);
    }
    if (argument.onlyIf) splitter.split(*argument.onlyIf);
  }
  splitter.finish();
}

// Returns the page view fields that the query takes to be in seconds. Only the page view's file can confirm that.
std::vector<Expression> carriedInSeconds(const ParsedQuery& query, const FilterStage& filter,
                                         const AggregateStage& aggregate) {
  std::vector<Expression> parts = aggregate.inSeconds;
  const auto addParts = [&](const Expression& expression) {
    if (dependsOnVisit(expression, query.context.recordTime()))
      forEachInSeconds(expression, [&](const Expression& part) { parts.push_back(part); });
  };
  std::ranges::for_each(filter.where, addParts);
  std::ranges::for_each(aggregate.keys, addParts);
  for (const AggregateArgument& argument : aggregate.arguments) {
    std::ranges::for_each(argument.expressions, addParts);
    if (argument.onlyIf) addParts(*argument.onlyIf);
  }
  std::vector<Expression> fields;
  for (const Expression& part : parts) {
    part.forEach([&](const Expression& each) {
      if (each.kind == Expression::Kind::kField && each.staticType.unit == Unit::kSeconds) fields.push_back(each);
    });
  }
  return fields;
}

// Groups page views into the fragments that SessionStage describes.
AggregateStage groupIntoFragments(const SessionStage& session, const VisitOptions& options,
                                  std::span<const Expression> visitor, const Expression& page) {
  constexpr Instant kWidestBucket = 366 * kSecondsPerDay * kMicrosPerSecond;
  AggregateStage stage;
  const auto addKey = [&stage](Expression key) { stage.addKey({std::move(key), {"key", "key"}}); };
  const auto addAggregate = [&stage](AggregateKind kind, ArgumentKind reads, std::vector<Expression> expressions) {
    const std::string name = concat("part", stage.arguments.size());
    stage.schema.aggregates.push_back({name, {kind, stage.arguments.size()}});
    stage.schema.values.push_back({name, name});
    stage.arguments.push_back({reads, std::move(expressions)});
  };

  const Expression time = options.pageViewContext.recordTime();
  if (session.gap)
    stage.addBucketKey(
        {Span::Unit::kSecond, std::clamp(*session.gap, kMicrosPerSecond, kWidestBucket) / kMicrosPerSecond});
  std::ranges::for_each(visitor, addKey);
  if (session.keysAfterVisitor() > 0) {
    const Expression pageView = callOf(Function::kPack, {page, time});
    addKey(session.splitsSeconds() ? pageView : callOf(Function::kIf, {anyOf(options.steps), pageView}));
    for (const Expression& step : options.steps) addKey(callOf(Function::kIf, {step, Expression::ofText("1")}));
  }

  std::vector<Expression> ofFirstPage = session.carried;
  ofFirstPage.insert(ofFirstPage.begin(), page);
  addAggregate(AggregateKind::kCount, ArgumentKind::kNothing, {});
  addAggregate(AggregateKind::kMin, ArgumentKind::kRecordTime, {time});
  addAggregate(AggregateKind::kMax, ArgumentKind::kRecordTime, {time});
  if (session.slotCount() > SessionStage::kFirstPage)
    addAggregate(AggregateKind::kFirst, ArgumentKind::kTextAndTime,
                 {callOf(Function::kPack, std::move(ofFirstPage)), time});
  if (session.slotCount() > SessionStage::kLastPage)
    addAggregate(AggregateKind::kLast, ArgumentKind::kTextAndTime, {callOf(Function::kPack, {page}), time});
  for (const Expression& value : session.totals) addAggregate(AggregateKind::kSum, ArgumentKind::kNumbers, {value});
  return stage;
}

}  // namespace

std::vector<Stage> planVisits(const ParsedQuery& query, const Preset& preset, FilterStage filter,
                              AggregateStage aggregate) {
  const VisitOptions& options = query.visits.value();
  ParseContext context = options.pageViewContext;
  std::vector<Expression> visitor;
  for (Key& key : options.visitor.empty() ? parseKeys({"--visitor", preset.defaults.visitor}, context)
                                          : std::vector(options.visitor))
    visitor.push_back(std::move(key.expression));

  FilterStage pageViews{.required = std::exchange(filter.required, {})};
  for (const std::string& rule : preset.defaults.where)
    pageViews.where.push_back(parseWholeCondition({"--where", rule}, context));
  pageViews.requiredOfKept = {visitor.size() == 1 ? visitor[0] : callOf(Function::kCoalesce, visitor)};

  std::vector<Expression> inSeconds = carriedInSeconds(query, filter, aggregate);
  aggregate.inSeconds.clear();
  SessionStage session{options.gap, options.steps.size()};
  splitOffCarriedValues(query, session, filter, aggregate);
  if (session.uses(VisitField::kStep) && session.funnelSteps == 0)
    failUsage("step needs a funnel: give --step COND once for each of its steps");

  AggregateStage fragments =
      groupIntoFragments(session, options, visitor, parseWholeExpression({"--by", preset.defaults.page}, context));
  fragments.schema.period = aggregate.schema.period;
  fragments.inSeconds = std::move(inSeconds);
  return {std::move(pageViews), std::move(fragments), std::move(session), std::move(filter), std::move(aggregate)};
}

}  // namespace logmill

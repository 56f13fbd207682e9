// Plans the stages of a query on visits.
#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/text.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "query/carried_values.h"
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

// Moves the parts that depend on only one page view to the Session stage's carried values. It also notes which of a
// visit's own fields are used.
class VisitSplitter final : public CarriedValueSplitter {
 public:
  VisitSplitter(SessionStage& session, const ParsedQuery& query)
      : session_(session), recordTime_(query.context.recordTime()) {}

  // All uses of a value that need no cast share one carried value. This adapts it to them, once they are all known.
  void finish() {
    for (const auto& [column, needs] : needsOfUncast_) {
      Expression& value = session_.carried[column];
      if (needs == std::set{Need::kKey} && value.staticType.type == KeyType::kPattern)
        value = callOf(Function::kMarkMask, {value});
      if (needs.contains(Need::kMaybeNumber)) value = callOf(Function::kWithPoint, {value});
    }
  }

 private:
  bool splitOwn(Expression& expression, Need /*need*/) override {
    if (isVisitStart(expression, recordTime_)) expression = expressionOf(VisitField::kTime);
    if (expression.kind == Expression::Kind::kVisitField) session_.usedFields.set(expression.column);
    if (expression.kind != Expression::Kind::kPageTotal) return expression.kind == Expression::Kind::kVisitField;
    expression.name = expression.baseName();
    expression.column = addOnce(session_.totals, std::exchange(expression.arguments, {})[0]);
    return true;
  }

  [[nodiscard]] bool isComputedLater(const Expression& expression) const override {
    return dependsOnVisit(expression, recordTime_);
  }

  // The values are packed by an expression, which has no casts. So a value is cast by multiplying it by 1 or adding 0.
  std::size_t carry(Expression value, Need need) override {
    const bool isNumber = need == Need::kNumber || need == Need::kRanked;
    const bool isCast = isNumber || need == Need::kNumberOrTime || need == Need::kTime;
    if (isCast) {
      value = callOf(isNumber ? Function::kMultiply : Function::kAdd,
                     {std::move(value), Expression::ofNumber({wholeDecimal(isNumber ? 1 : 0)})});
    }
    const std::size_t column = addOnce(session_.carried, std::move(value));
    if (!isCast) needsOfUncast_[column].insert(need);
    return column;
  }

  static std::size_t addOnce(std::vector<Expression>& values, Expression value) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(values, value.canonical, &Expression::canonical) - values.begin());
    if (index == values.size()) values.push_back(std::move(value));
    return index;
  }

  SessionStage& session_;
  Expression recordTime_;
  std::map<std::size_t, std::set<Need>> needsOfUncast_;
};

void splitOffCarriedValues(const ParsedQuery& query, SessionStage& session, FilterStage& filter,
                           AggregateStage& aggregate) {
  for (AggregateArgument& argument : aggregate.arguments) {
    for (Expression& each : argument.expressions) {
      if (argument.kind == ArgumentKind::kTexts &&
          each.resolved().canonical == expressionOf(VisitField::kVisitor).canonical)
        each = expressionOf(VisitField::kVisitorNumber);
    }
  }
  VisitSplitter splitter(session, query);
  for (Expression& condition : filter.where) splitter.split(condition);
  splitter.split(aggregate);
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

  if (!options.page && preset.defaults.page.empty() &&
      (session.uses(VisitField::kEntry) || session.uses(VisitField::kExit)))
    failUsage("entry and exit need to know what a page is in this log; name its field with --page");
  Expression page = options.page.value_or(Expression::ofText(""));
  if (!options.page && !preset.defaults.page.empty())
    page = parseWholeExpression({"--page", preset.defaults.page}, context);
  AggregateStage fragments = groupIntoFragments(session, options, visitor, page);
  fragments.schema.period = aggregate.schema.period;
  fragments.inSeconds = std::move(inSeconds);
  return {std::move(pageViews), std::move(fragments), std::move(session), std::move(filter), std::move(aggregate)};
}

}  // namespace logmill

#include "query/visit_plan.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/text.h"
#include "functions/catalog.h"
#include "plan/calls.h"
#include "query/carried_values.h"
#include "query/syntax/aggregates.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/context.h"
#include "query/syntax/expression_parser.h"

namespace logmill {
namespace {

using Kind = Expression::Kind;
using Source = AggregateArgument::Kind;

constexpr Instant kWidestBucket = 366 * kSecondsPerDay * kMicrosPerSecond;

VisitPlan planFor(const ParsedQuery& question, const VisitOptions& options, Query onVisits) {
  VisitPlan plan{std::move(onVisits), question.text, options.gap, options.steps.size()};
  splitOffCarriedValues(plan, question);
  if (plan.uses(VisitField::kStep) && plan.steps == 0)
    failUsage("step needs a funnel: give --step COND once for each of its steps");
  plan.query.filter.required.clear();
  plan.query.records = {};
  plan.query.inSeconds.clear();
  return plan;
}

Expression anyOf(std::span<const Expression> conditions) {
  Expression any{.kind = Kind::kAny, .canonical = "any"};
  for (const Expression& condition : conditions) {
    any.canonical += concat("(", condition.canonical, ")");
    any.addArgument(condition);
  }
  return any;
}

void addKey(Query& query, Expression key) {
  query.schema.keys.push_back({"key", "key"});
  query.keys.push_back(std::move(key));
}

void addAggregate(Query& query, AggregateKind kind, Source source, std::vector<Expression> expressions) {
  const std::string name = concat("part", query.arguments.size());
  query.schema.aggregates.push_back({name, {kind, query.arguments.size()}});
  query.schema.values.push_back({name, name});
  query.arguments.push_back({source, std::move(expressions)});
}

void addFragments(Query& query, const VisitPlan& plan, const VisitOptions& options, std::span<const Key> visitor,
                  const Expression& page) {
  const Expression time = options.ofPageViews.recordTime();
  if (plan.gap) {
    query.schema.every =
        Span{Span::Unit::kSecond, std::clamp(*plan.gap, kMicrosPerSecond, kWidestBucket) / kMicrosPerSecond};
    query.schema.keys.push_back({"time", "time", KeyType::kBucket});
  }
  for (const Key& key : visitor) addKey(query, key.expression);
  if (plan.keysAfterVisitor() > 0) {
    const Expression itself = callOf(Function::kPack, {page, time});
    addKey(query, plan.splitsSeconds() ? itself : callOf(Function::kIf, {anyOf(options.steps), itself}));
    for (const Expression& step : options.steps) addKey(query, callOf(Function::kIf, {step, Expression::ofText("1")}));
  }

  std::vector<Expression> kept = plan.carried;
  kept.insert(kept.begin(), page);
  addAggregate(query, AggregateKind::kCount, Source::kNothing, {});
  addAggregate(query, AggregateKind::kMin, Source::kRecordTime, {time});
  addAggregate(query, AggregateKind::kMax, Source::kRecordTime, {time});
  if (plan.slotCount() > VisitPlan::kFirstPage)
    addAggregate(query, AggregateKind::kFirst, Source::kTextAndTime, {callOf(Function::kPack, std::move(kept)), time});
  if (plan.slotCount() > VisitPlan::kLastPage)
    addAggregate(query, AggregateKind::kLast, Source::kTextAndTime, {callOf(Function::kPack, {page}), time});
}

std::string identityOf(const VisitOptions& options) {
  std::string text = concat(" gap ", options.gap ? concat(*options.gap) : "none", " visitor ");
  for (const Key& key : options.visitor) text += key.expression.canonical + ",";
  for (const Expression& step : options.steps) text += concat(" step ", step.canonical);
  return text;
}

}  // namespace

const ResultSchema& ResultSchema::printed() const { return visits ? visits->query.schema : *this; }

std::size_t VisitPlan::slotCount() const {
  if (uses(VisitField::kExit)) return kLastPage + 1;
  return uses(VisitField::kEntry) || !carried.empty() ? kFirstPage + 1 : kLastTime + 1;
}

// One that ended earlier can at most have led to a visit that began before the range, and is left out in any case.
std::optional<Instant> VisitPlan::reach() const {
  if (!gap || uses(VisitField::kNew)) return std::nullopt;
  return 2 * std::max(*gap, kMicrosPerSecond);
}

Query withVisits(const ParsedQuery& question, const Preset& preset, Query onVisits) {
  const VisitOptions& options = question.visits.value();
  ParseContext context = options.ofPageViews;
  Query query{.records = onVisits.records, .filter = {.required = onVisits.filter.required}};
  query.schema.period = onVisits.schema.period;
  query.ranking = onVisits.ranking;
  query.identity = onVisits.identity + identityOf(options);
  if (question.movesWithPresent) query.movingIdentity = onVisits.movingIdentity + identityOf(options);
  query.filesRead = onVisits.filesRead;
  query.inSeconds = carriedInSeconds(onVisits, question);

  const std::vector<Key> visitor =
      options.visitor.empty() ? parseKeys({"--visitor", preset.visitor}, context) : options.visitor;
  std::vector<Expression> names;
  names.reserve(visitor.size());
  for (const Key& key : visitor) names.push_back(key.expression);
  for (const std::string& rule : preset.where)
    query.filter.where.push_back(parseWholeCondition({"--where", rule}, context));
  query.filter.requiredOfKept = {names.size() == 1 ? names[0] : callOf(Function::kCoalesce, names)};

  const auto plan = std::make_shared<VisitPlan>(planFor(question, options, std::move(onVisits)));
  plan->text.files = {.copies = question.context.files.copies, .isSealed = true};
  plan->text.tz = question.context.zone.name();
  if (plan->text.agg.empty()) plan->text.agg = preset.agg;
  addFragments(query, *plan, options, visitor, parseWholeExpression({"--by", preset.page}, context));
  query.schema.visits = plan;
  return query;
}

std::shared_ptr<const VisitPlan> planOfVisits(QuerySpec text, const ResultSchema& fragments) {
  // The time range is stored with the fragments and not as text. Any with both ends lets rate() be parsed.
  if (fragments.period.withBothEnds()) {
    text.since = "@0";
    text.until = "@1";
  }
  const Query query = composeQuery(parseQuery(std::move(text)), {.visitor = "c1", .page = "c1"});
  const auto plan = std::make_shared<VisitPlan>(*query.schema.visits);
  plan->query.schema.period = fragments.period;
  const bool hasVisitor = fragments.keys.size() > (plan->gap ? 1 : 0) + plan->keysAfterVisitor();
  if (!hasVisitor || fragments.every.has_value() != plan->gap.has_value() || fragments.specs() != query.schema.specs())
    throw DamagedBytes();
  return plan;
}

}  // namespace logmill

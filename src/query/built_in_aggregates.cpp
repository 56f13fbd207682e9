#include "query/built_in_aggregates.h"

#include <string>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "functions/catalog.h"
#include "plan/calls.h"

namespace logmill {
namespace {

AggregateCall callOn(std::string typed, AggregateKind kind, AggregateArgument::Kind source,
                     const Expression& argument) {
  return {{std::move(typed), {kind}}, {.kind = source, .expressions = {argument}, .canonical = argument.canonical}};
}

}  // namespace

std::vector<AggregateCall> courseOfPatterns(const ParseContext& context) {
  using enum AggregateArgument::Kind;
  const Expression level = context.definitions.find("level").value_or(Expression::ofOptionalField("level"));
  const Expression time{.kind = Expression::Kind::kTimeIfAny, .name = "time", .canonical = "time?()"};
  return {callOn("(level)", AggregateKind::kMax, kNumbers, callOf(Function::kSeverity, {level})),
          callOn("(trend)", AggregateKind::kTrend, kNumbersOrTimes, time)};
}

ValueList contrastOn(const Expression& when) {
  using enum AggregateArgument::Kind;
  const Expression otherwise = negated(when);
  const Expression fingerprint = callOf(Function::kRecordHash, {Expression::ofField("_line")});
  return {.calls = {callOn("count(matching)", AggregateKind::kCountIf, kCondition, when),
                    callOn("count(others)", AggregateKind::kCountIf, kCondition, otherwise),
                    callOn("(fingerprint)", AggregateKind::kSetHash, kNumbers, fingerprint)},
          .columns = {{"matching", "count(matching)"},
                      {"matching_pct", "share(matching)"},
                      {"others", "count(others)"},
                      {"others_pct", "share(others)"}}};
}

}  // namespace logmill

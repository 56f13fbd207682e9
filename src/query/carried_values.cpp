#include "query/carried_values.h"

#include <span>

#include "base/text/text.h"
#include "functions/catalog.h"
#include "plan/comparison.h"

namespace logmill {
namespace {

using Need = CarriedValue::Need;

Need needOf(const Expression& argument, const Expression& parent, Need parentNeed) {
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
  if (cast == Cast::kNumberOrTime || cast == Cast::kTime)
    return cast == Cast::kTime ? Need::kTime : Need::kNumberOrTime;
  if (cast == Cast::kNumeral) return Need::kMaybeNumber;
  return cast == Cast::kNumber ? Need::kNumber : Need::kAsItIs;
}

Need needOf(const AggregateStage& aggregate, std::size_t argument, bool isFirst) {
  switch (aggregate.arguments[argument].kind) {
    case AggregateArgument::Kind::kNumbers:
      return aggregate.schema.onlyRanks(argument) ? Need::kRanked : Need::kNumber;
    case AggregateArgument::Kind::kNumbersOrTimes:
      return Need::kNumberOrTime;
    case AggregateArgument::Kind::kTextAndTime:
      return isFirst ? Need::kMaybeNumber : Need::kTime;
    default:
      return Need::kAsItIs;
  }
}

}  // namespace

void CarriedValueSplitter::split(Expression& expression, Need need) {
  if (splitOwn(expression, need) || expression.kind == Expression::Kind::kLiteral) return;
  if (!isComputedLater(expression)) {
    expression = Expression::ofCarried(carry(expression, need), expression.baseName(), expression.staticType);
    return;
  }
  // A binder makes one node for each canonical text, so an expression that was split for this need gets its own.
  expression.canonical += concat(" as ", static_cast<int>(need));
  if (expression.definition) return splitDefinition(expression, need);
  for (Expression& argument : expression.arguments) split(argument, needOf(argument, expression, need));
}

void CarriedValueSplitter::split(AggregateStage& aggregate) {
  for (Expression& key : std::span(aggregate.keys).subspan(aggregate.schema.every ? 1 : 0)) {
    if (key.kind != Expression::Kind::kItem)
      split(key, key.staticType.type == KeyType::kPattern ? Need::kKey : Need::kAsItIs);
  }
  for (std::size_t index = 0; index < aggregate.arguments.size(); ++index) {
    AggregateArgument& argument = aggregate.arguments[index];
    for (Expression& each : argument.expressions) {
      if (argument.kind != AggregateArgument::Kind::kRecordTime)
        split(each, needOf(aggregate, index, &each == argument.expressions.data()));
    }
    if (argument.onlyIf) split(*argument.onlyIf);
  }
}

// A definition may be used many times by the next definition, so each is split only once.
void CarriedValueSplitter::splitDefinition(Expression& defined, Need need) {
  std::shared_ptr<const Expression>& done = definitions_[defined.canonical];
  if (!done) {
    Expression definition = *defined.definition;
    split(definition, need);
    done = std::make_shared<const Expression>(std::move(definition));
  }
  defined.definition = done;
}

}  // namespace logmill

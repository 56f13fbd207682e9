#include "query/carried_values.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "base/text/text.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "plan/calls.h"
#include "plan/comparison.h"
#include "plan/static_type.h"
#include "plan/visit_fields.h"
#include "query/syntax/aggregates.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

using Kind = Expression::Kind;
using Source = AggregateArgument::Kind;

// A carried value is far from its file, whose decimal mark and time layout are needed to read it. So the page view must
// give it the type that it is used as.
enum class Need : std::uint8_t { kAsItIs, kNumber, kNumberOrTime };

// Tells the parts that only a visit can give. Its start is one, under any name that the record's time has.
class PartsOfVisit {
 public:
  explicit PartsOfVisit(const ParsedQuery& question) : recordTime_(question.context.recordTime().canonical) {}

  [[nodiscard]] bool isStart(const Expression& expression) const {
    return expression.kind == Kind::kRecordTime || expression.canonical == recordTime_ ||
           (expression.kind == Kind::kField && sameName(expression.name, "time"));
  }

  [[nodiscard]] bool areIn(const Expression& expression) const {
    bool hasOne = false;
    expression.forEach([&](const Expression& part) { hasOne |= part.kind == Kind::kOfVisit || isStart(part); });
    return hasOne;
  }

 private:
  std::string recordTime_;
};

class Splitter {
 public:
  Splitter(VisitPlan& plan, const ParsedQuery& question) : plan_(plan), ofVisit_(question) {}

  void split(Expression& expression, Need need = Need::kAsItIs) {
    if (ofVisit_.isStart(expression)) expression = expressionOf(VisitField::kTime);
    if (expression.kind == Kind::kOfVisit) plan_.usedFields.set(expression.column);
    if (expression.kind == Kind::kOfVisit || expression.kind == Kind::kLiteral) return;
    if (!ofVisit_.areIn(expression)) return carry(expression, need);
    // A binder makes one node for each spelling, and this one is now only for this need.
    expression.canonical += concat(" as ", static_cast<int>(need));
    if (expression.definition) return splitDefinition(expression, need);
    for (Expression& argument : expression.arguments) split(argument, needOf(argument, expression, need));
  }

 private:
  static Need needOf(const Expression& argument, const Expression& whole, Need ofWhole) {
    if (whole.kind == Kind::kComparison) {
      const Comparison& comparison = *whole.comparison;
      const bool isOrdering = comparison.kind >= Comparison::Kind::kBelow && !argument.staticType.isLevel;
      const bool hasTextBound = whole.arguments.size() == 1 && comparison.ranges.empty() && !comparison.instant;
      return isOrdering && !hasTextBound ? Need::kNumberOrTime : Need::kAsItIs;
    }
    const Cast cast = whole.kind == Kind::kCall ? infoOf(whole.function).takes : Cast::kText;
    if (cast == Cast::kChoice)
      return whole.function == Function::kIf && &argument == whole.arguments.data() ? Need::kAsItIs : ofWhole;
    if (cast == Cast::kNumberOrTime || cast == Cast::kTime) return Need::kNumberOrTime;
    return cast == Cast::kNumber ? Need::kNumber : Need::kAsItIs;
  }

  void carry(Expression& expression, Need need) {
    Expression value = expression;
    if (need != Need::kAsItIs) {
      const bool isNumber = need == Need::kNumber;
      value = callOf(isNumber ? Function::kMultiply : Function::kAdd,
                     {std::move(value), Expression::ofNumber({wholeDecimal(isNumber ? 1 : 0)})});
    }
    const auto column = static_cast<std::size_t>(
        std::ranges::find(plan_.carried, value.canonical, &Expression::canonical) - plan_.carried.begin());
    if (column == plan_.carried.size()) plan_.carried.push_back(std::move(value));
    expression = {.kind = Kind::kCarried,
                  .name = expression.baseName(),
                  .column = column,
                  .staticType = expression.staticType,
                  .canonical = concat("carried(", column, ")")};
  }

  // One may be used many times in the next, so each is split only once.
  void splitDefinition(Expression& defined, Need need) {
    std::shared_ptr<const Expression>& done = definitions_[defined.canonical];
    if (!done) {
      Expression definition = *defined.definition;
      split(definition, need);
      done = std::make_shared<const Expression>(std::move(definition));
    }
    defined.definition = done;
  }

  VisitPlan& plan_;
  PartsOfVisit ofVisit_;
  std::map<std::string, std::shared_ptr<const Expression>> definitions_;
};

}  // namespace

void splitOffCarriedValues(VisitPlan& plan, const ParsedQuery& question) {
  Query& query = plan.query;
  Splitter splitter(plan, question);
  for (Expression& condition : query.filter.where) splitter.split(condition);
  for (Expression& key : query.keys) splitter.split(key);
  for (AggregateArgument& source : query.arguments) {
    const Need need = source.kind == Source::kNumbersOrTimes ? Need::kNumberOrTime : Need::kAsItIs;
    for (Expression& each : source.expressions) {
      if (source.kind == Source::kTexts && each.resolved().canonical == expressionOf(VisitField::kVisitor).canonical)
        each = expressionOf(VisitField::kVisitorNumber);
      splitter.split(each, source.kind == Source::kNumbers ? Need::kNumber : need);
    }
    if (source.onlyIf) splitter.split(*source.onlyIf);
  }
}

std::vector<Expression> carriedInSeconds(const Query& onVisits, const ParsedQuery& question) {
  const PartsOfVisit ofVisit(question);
  std::vector<Expression> parts = onVisits.inSeconds;
  const auto addParts = [&](const Expression& expression) {
    if (ofVisit.areIn(expression)) forEachInSeconds(expression, [&](const Expression& part) { parts.push_back(part); });
  };
  std::ranges::for_each(onVisits.filter.where, addParts);
  std::ranges::for_each(onVisits.keys, addParts);
  for (const AggregateArgument& source : onVisits.arguments) {
    std::ranges::for_each(source.expressions, addParts);
    if (source.onlyIf) addParts(*source.onlyIf);
  }
  std::vector<Expression> fields;
  for (const Expression& part : parts) {
    part.forEach([&](const Expression& each) {
      if (each.kind == Kind::kField && each.staticType.unit == Unit::kSeconds) fields.push_back(each);
    });
  }
  return fields;
}

}  // namespace logmill

#include "query/syntax/over_parser.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "query/hints.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/units.h"
#include "query/syntax/value_list.h"

namespace logmill {
namespace {

using SeriesKind = SeriesFunction::Kind;

std::optional<SeriesKind> seriesFunctionAt(Lexer lexer) {
  if (startsWithAggregate(lexer)) return SeriesKind::kAggregate;
  const std::string name = lowerCase(lexer.operand());
  if (name == "nth") return SeriesKind::kPlace;
  if (!lexer.touchesBracket() || (name != "prev" && name != "next")) return std::nullopt;
  return name == "prev" ? SeriesKind::kPrevious : SeriesKind::kNext;
}

class OverParser {
 public:
  OverParser(Lexer& lexer, ParseContext& context) : lexer_(lexer), context_(context), start_(lexer.offset()) {}

  Expression parse(SeriesKind kind) {
    const Lexer::NestingGuard nesting(lexer_);
    function_.kind = kind;
    // In visits, a series is of page views.
    const bool isOfVisits = std::exchange(context_.isOfVisits, false);
    kind == SeriesKind::kAggregate ? addAggregate() : addOther();
    if (!lexer_.acceptWord("over")) lexer_.fail("expected 'over'");
    const std::size_t valueCount = over_.arguments.size();
    addKeys();
    function_.keyCount = over_.arguments.size() - valueCount;
    context_.isOfVisits = isOfVisits;
    if (lexer_.acceptWord("within")) parseSpanOfWithin();
    if (over_.has(Expression::Kind::kVisitField))
      lexer_.failAt(start_, "a series is of page views, so `over` takes only a page view's fields");
    // Each `over` reads the series again for its argument, so the work may double with each level.
    over_.forEach([this](const Expression& part) {
      if (part.seriesFunction) function_.depth = std::max(function_.depth, part.seriesFunction->depth + 1);
    });
    if (function_.depth > kMaxOverNesting)
      lexer_.failAt(start_, concat("`over` can be nested at most ", kMaxOverNesting, " levels deep"));

    over_.name = lexer_.since(start_);
    over_.canonical =
        concat("over(", static_cast<int>(kind), ",", static_cast<int>(function_.aggregate.kind), ",",
               decimalText(function_.aggregate.percent), ",", function_.within.value_or(0), ",", valueCount);
    for (const Expression& argument : over_.arguments) over_.canonical += concat(",", argument.canonical);
    over_.canonical += ')';
    over_.seriesFunction = std::make_shared<const SeriesFunction>(function_);
    return std::move(over_);
  }

 private:
  void addAggregate() {
    auto [aggregate, argument] = parseAggregate(lexer_, context_, AggregateScope::kSeries);
    function_.aggregate = aggregate.spec;
    function_.mayBeTime = aggregate.mayBeTime;
    over_.staticType = {aggregate.mayBeTime ? KeyType::kTime : KeyType::kNumber, aggregate.unit};
    if (function_.passesValueOn()) over_.staticType = argument.expressions[0].staticType;
    for (Expression& value : argument.expressions)
      over_.addArgument(argument.onlyIf ? callOf(Function::kIf, {*argument.onlyIf, value}) : std::move(value));
  }

  void addOther() {
    lexer_.operand();
    over_.staticType = {KeyType::kNumber};
    if (function_.kind == SeriesKind::kPlace) {
      if (lexer_.accept("(")) lexer_.expect(")");
      return;
    }
    lexer_.expect("(");
    over_.addArgument(parseExpression({lexer_, context_}, Names::kSpaced));
    over_.staticType = over_.arguments[0].staticType;
    if (!lexer_.accept(")")) lexer_.fail("expected ')'; prev() and next() take one field");
  }

  void addKeys() {
    const std::size_t start = lexer_.offset();
    if (Lexer(lexer_).atEnd()) lexer_.fail("expected a field, a list in brackets, or () for one series of all records");
    if (!lexer_.accept("(")) {
      addKey(parseOperand({lexer_, context_}), start);
    } else if (!lexer_.accept(")")) {
      Lexer ahead = lexer_;
      if ((ahead.acceptWord("partition") || ahead.acceptWord("order")) && ahead.acceptWord("by"))
        lexer_.fail("list only the keys, as in over (a,b); a series is always in order of time, or of --time-field");
      do {
        addKey(parseExpression({lexer_, context_}, Names::kSpaced), start);
      } while (lexer_.accept(","));
      lexer_.expect(")");
    }
  }

  void addKey(Expression key, std::size_t start) {
    if (key.has(Expression::Kind::kOver)) lexer_.failAt(start, "the keys of a series cannot have `over` themselves");
    over_.addArgument(std::move(key));
  }

  void parseSpanOfWithin() {
    using enum AggregateKind;
    const AggregateKind kind = function_.aggregate.kind;
    const bool canSlide = kind == kCount || kind == kCountIf || kind == kPct || kind == kSum || kind == kAvg;
    if (function_.kind != SeriesKind::kAggregate || !canSlide)
      lexer_.failAt(start_, "`within` is only for count, pct, sum and avg");
    const std::size_t start = lexer_.offset();
    function_.within = parseAge(lexer_.operand());
    if (function_.within.value_or(0) <= 0) lexer_.failAt(start, "expected a length of time, such as 10s, 1m or 1h30m");
  }

  Lexer& lexer_;
  ParseContext& context_;
  std::size_t start_;
  SeriesFunction function_;
  Expression over_{.kind = Expression::Kind::kOver};
};

}  // namespace

bool startsWithOver(Lexer lexer) {
  if (!seriesFunctionAt(lexer)) return false;
  lexer.operand();
  return (!lexer.touchesBracket() || lexer.skipBrackets()) && lexer.acceptWord("over");
}

// A stored result never has `over`, but may have a field with a name such as `count over limit`.
std::optional<Expression> takeOver(Lexer& lexer, ParseContext& context) {
  const std::optional<SeriesKind> kind = context.isStored() ? std::nullopt : seriesFunctionAt(lexer);
  if (!kind) return std::nullopt;
  if (startsWithOver(lexer)) return OverParser(lexer, context).parse(*kind);
  Lexer ahead = lexer;
  const std::string_view name = ahead.operand();
  if (!ahead.touchesBracket()) return std::nullopt;
  if (!ahead.skipBrackets()) ahead.failAt(ahead.offset() + ahead.rest().size(), "expected ')'");
  if (kind != SeriesKind::kAggregate)
    ahead.fail(concat("expected 'over', as in ", ahead.since(lexer.offset()), " over ip"));
  if (context.isInAggregate) lexer.fail(concat(name, "() is inside another aggregate; ", kNestedAggregateAdvice));
  return std::nullopt;
}

}  // namespace logmill

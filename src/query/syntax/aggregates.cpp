#include "query/syntax/aggregates.h"

#include <map>
#include <optional>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "aggregate/aggregation.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/mask_syntax.h"
#include "plan/expression.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {
namespace {

using Source = AggregateArgument::Kind;

std::optional<AggregateSpec> specNamed(const std::string& name) {
  using enum AggregateKind;
  static const std::map<std::string, AggregateKind> kKinds = {
      {"count", kCount}, {"pct", kPct},           {"sum", kSum},     {"avg", kAvg},  {"min", kMin},
      {"max", kMax},     {"distinct", kDistinct}, {"first", kFirst}, {"last", kLast}};
  if (const auto known = kKinds.find(name); known != kKinds.end()) return AggregateSpec{known->second};
  const std::optional<Decimal> percent =
      name == "median" ? wholeDecimal(50) : (name.starts_with('p') ? parseNumber(name.substr(1)) : std::nullopt);
  return percent ? std::optional(AggregateSpec{.kind = kPercentile, .percent = *percent}) : std::nullopt;
}

class AggregateParser {
 public:
  AggregateParser(Lexer& lexer, ParseContext& context) : parsing_{lexer, context}, lexer_(lexer), context_(context) {}

  AggregateCall parse() {
    const std::size_t start = lexer_.offset();
    AggregateSpec& spec = aggregate_.spec = specNamed(lowerCase(lexer_.operand())).value_or(AggregateSpec());
    if (spec.percent < 0 || spec.percent > wholeDecimal(100))
      lexer_.failAt(start, "a percentile is from p0 to p100, as in p99.9");
    if (lexer_.accept("(")) {
      const Lexer::Level level(lexer_);
      spec.kind == AggregateKind::kCount ? parseCount() : parseArgument();
      if (lexer_.acceptWord("if")) addCondition();
      close();
    }
    aggregate_.typed = lexer_.since(start);
    return {std::move(aggregate_), std::move(source_)};
  }

 private:
  void close() {
    if (lexer_.accept(")")) return;
    const bool endsInCondition = source_.onlyIf || source_.kind == Source::kCondition;
    if (endsInCondition && !lexer_.atEnd()) failAfterCondition(lexer_);
    lexer_.fail(concat("expected ')'",
                       lexer_.startsWithComparison() ? "; a condition goes in count(COND), or in sum(f if COND)" : ""));
  }

  void parseCount() {
    Lexer ahead = lexer_;
    const bool isOnlyCondition = ahead.acceptWord("if") && !ahead.touchesBracket();
    if (isOnlyCondition || lexer_.rest().starts_with(')') || lexer_.accept("*")) return;
    if (ahead = lexer_; ahead.acceptWord("distinct") && (ahead.touchesBracket() || !ahead.word().empty()))
      lexer_.fail("did you mean distinct(FIELD)?");
    aggregate_.spec.kind = AggregateKind::kCountIf;
    parseArgument();
  }

  void addCondition() {
    if (aggregate_.spec.kind != AggregateKind::kCount) {
      source_.canonical += concat(" if ", source_.onlyIf.emplace(parseCondition(parsing_)).canonical);
      return;
    }
    aggregate_.spec.kind = AggregateKind::kCountIf;
    parseArgument();
  }

  void parseArgument() {
    AggregateKind& kind = aggregate_.spec.kind;
    if (kind == AggregateKind::kCountIf || kind == AggregateKind::kPct) {
      source_.kind = Source::kCondition;
      if (kind == AggregateKind::kPct) aggregate_.unit = Unit::kPercent;
      return add(parseCondition(parsing_));
    }
    if (kind == AggregateKind::kDistinct) {
      source_.kind = Source::kTexts;
      do {
        add(parseExpression(parsing_, Names::kSpaced));
      } while (lexer_.accept(","));
      return;
    }

    Expression value = parseExpression(parsing_, Names::kSpaced);
    if (picksByTime(kind) && orRecordTime(value, context_).canonical == context_.recordTime().canonical) {
      kind = kind == AggregateKind::kFirst ? AggregateKind::kMin : AggregateKind::kMax;
      value = context_.recordTime();
    }
    const bool picksValue =
        kind == AggregateKind::kMin || kind == AggregateKind::kMax || kind == AggregateKind::kPercentile;
    aggregate_.mayBeTime =
        picksValue && (value.staticType.isTime() || value.canonical == context_.recordTime().canonical);
    aggregate_.unit = value.staticType.unit;
    source_.kind = aggregate_.mayBeTime ? Source::kNumbersOrTimes : Source::kNumbers;
    add(std::move(value));
    if (!picksByTime(kind)) return;
    source_.kind = Source::kTextAndTime;
    add(context_.recordTime());
  }

  void add(Expression expression) {
    source_.canonical += source_.expressions.emplace_back(std::move(expression)).canonical;
  }

  Parsing parsing_;
  Lexer& lexer_;
  ParseContext& context_;
  Aggregate aggregate_;
  AggregateArgument source_;
};

}  // namespace

std::vector<std::string> aggregateNames() {
  return {"count", "pct", "sum", "avg", "min", "max", "median", "p95", "distinct", "first", "last"};
}

bool startsWithAggregate(Lexer lexer) {
  const std::optional<AggregateSpec> spec = specNamed(lowerCase(lexer.operand()));
  return spec && (spec->kind == AggregateKind::kCount || lexer.accept("("));
}

AggregateCall parseAggregate(Lexer& lexer, ParseContext& context) { return AggregateParser(lexer, context).parse(); }

}  // namespace logmill

#include "query/syntax/histogram.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "base/text/text.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "query/syntax/comparison_builder.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/units.h"
#include "value/decimal.h"

namespace logmill {
namespace {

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

}  // namespace

bool startsWithHistogram(Lexer lexer) { return equalIgnoringCase(lexer.operand(), "histogram") && lexer.accept("("); }

std::vector<HistogramColumn> parseHistogram(Parsing parsing) {
  Lexer& lexer = parsing.lexer;
  const std::size_t start = lexer.offset();
  lexer.operand();
  lexer.expect("(");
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

}  // namespace logmill

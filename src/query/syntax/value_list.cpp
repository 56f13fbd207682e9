#include "query/syntax/value_list.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "plan/expression.h"
#include "query/hints.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/lexer.h"
#include "query/syntax/result_resolver.h"

namespace logmill {
namespace {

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
    if (startsWithAggregate({"", word + "("}) || std::ranges::count(kRowFunctionNames, word) > 0) {
      const bool isOfRows = !startsWithAggregate({"", word + "("});
      lexer.failAt(
          name.offset + word.size(),
          concat("expected '(', as in ", word, word == "pct" ? "(status=5xx)" : (isOfRows ? "(count)" : "(bytes)")));
    }
    const std::string advice = adviceFor(WordKind::kAggregate, word, names);
    lexer.failAt(name.offset,
                 concat(quote(name.text), " is no aggregate and no earlier column",
                        contains(word, "-") ? "; to subtract, put spaces around the -"
                                            : (advice.empty() ? concat("; a field goes inside one, as in sum(",
                                                                       printable(name.text), ")")
                                                              : advice),
                        "\nThe aggregates are ", join(names, ", ")));
  }
};

}  // namespace

ValueList parseValueList(std::string_view text, ParseContext& context) {
  ValueList list;
  ResultSchema schema;
  Collector collector(schema, list);
  Lexer lexer("--agg", text);
  do {
    const std::size_t start = lexer.offset();
    if (lexer.atEnd() || lexer.rest().starts_with(',')) lexer.fail("expected an aggregate");
    // An aggregate that is a whole item gets its own state, even if it is listed twice.
    Lexer ahead = lexer;
    std::optional<AggregateCall> lone;
    if (startsWithAggregate(lexer)) lone = parseAggregate(ahead, context);
    const bool isLone = lone && (ahead.atEnd() || ahead.rest().starts_with(',') || Lexer(ahead).acceptWord("as"));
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

void resolveValues(ResultSchema& schema) {
  ParseContext context{.zone = schema.zone, .now = schema.period.present, .mayReadFiles = false};
  ValueResolver resolver(schema);
  for (ValueColumn& value : std::exchange(schema.values, {})) {
    const auto lone = std::ranges::find(schema.aggregates, value.typed, &Aggregate::typed);
    value.expression = lone != schema.aggregates.end()
                           ? schema.aggregateAt(static_cast<std::size_t>(lone - schema.aggregates.begin()))
                           : parseWholeExpression({"--agg", value.typed}, context, resolver);
    checkFitsSchema(value.expression, schema);
    schema.values.push_back(std::move(value));
  }
  if (schema.aggregates.empty()) failUsage("--agg has no aggregate, such as count or sum(bytes)");
}

}  // namespace logmill

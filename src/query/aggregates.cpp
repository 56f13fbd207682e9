#include "query/aggregates.h"

#include <map>

#include "base/text.h"

namespace logmill {
namespace {

using Source = ArgumentSource::Kind;

Unit unitOf(const Expression& expression) {
  const std::string name = lowerCase(expression.field);
  if (name == "bytes" || name.ends_with("bytes_sent") || name.ends_with("_bytes") || name.ends_with("-bytes"))
    return Unit::kBytes;
  const bool isSeconds = name == "duration" || name == "request_time" || name.ends_with("_processing_time") ||
                         (name.starts_with("upstream_") && name.ends_with("_time"));
  return isSeconds ? Unit::kSeconds : Unit::kNone;
}

class AggregateParser {
 public:
  AggregateParser(Cursor& cursor, Query& query, Surroundings& surroundings)
      : cursor_(cursor), query_(query), surroundings_(surroundings) {}

  void parse() {
    const std::size_t start = cursor_.offset();
    const std::string name = lowerCase(cursor_.word());
    if (name == "count") {
      parseCount();
    } else {
      setKind(name, start);
      if (!cursor_.accept("("))
        cursor_.fail(concat("expected '(', as in ", name, name == "pct" ? "(status=5xx)" : "(bytes)"));
      parseArgument();
      cursor_.expect(")");
    }
    column_.title = column_.typed = cursor_.since(start);
    if (cursor_.acceptWord("as")) column_.title = parseName(cursor_);
    add();
  }

 private:
  void parseCount() {
    if (!cursor_.accept("(") || cursor_.accept(")")) return;
    if (!cursor_.accept("*")) {
      if (Cursor ahead = cursor_; ahead.acceptWord("distinct") && !ahead.word().empty()) {
        cursor_.fail("did you mean distinct(FIELD)?");
      }
      column_.spec.kind = AggregateKind::kCountIf;
      parseArgument();
    }
    cursor_.expect(")");
  }

  void setKind(const std::string& name, std::size_t start) {
    static const std::map<std::string, AggregateKind> kKinds = {
        {"pct", AggregateKind::kPct},          {"sum", AggregateKind::kSum}, {"avg", AggregateKind::kAvg},
        {"min", AggregateKind::kMin},          {"max", AggregateKind::kMax}, {"median", AggregateKind::kPercentile},
        {"distinct", AggregateKind::kDistinct}};
    if (const auto known = kKinds.find(name); known != kKinds.end()) {
      column_.spec.kind = known->second;
      if (name == "median") column_.spec.percent = wholeDecimal(50);
      return;
    }
    const std::optional<Decimal> percent = name.starts_with('p') ? parseNumber(name.substr(1)) : std::nullopt;
    if (!percent) {
      const std::vector<std::string> names = {"count", "pct", "sum", "avg", "min", "max", "median", "p95", "distinct"};
      cursor_.failAt(start, concat(name.empty() ? "expected an aggregate" : "unknown aggregate " + quote(name),
                                   suggestion(name == "mean" || name == "average" ? "avg" : name, names),
                                   "\nThe aggregates are ", join(names, ", ")));
    }
    if (*percent < 0 || *percent > wholeDecimal(100))
      cursor_.failAt(start, "a percentile is from p0 to p100, as in p99.9");
    column_.spec = {.kind = AggregateKind::kPercentile, .percent = *percent};
  }

  void parseArgument() {
    const AggregateKind kind = column_.spec.kind;
    if (kind == AggregateKind::kCountIf || kind == AggregateKind::kPct) {
      const Condition condition = parseCondition(
          cursor_, surroundings_, [this](Cursor& c) { return parseExpression(c, surroundings_, false); });
      source_ = {.kind = Source::kCondition, .condition = condition, .canonical = condition.canonical};
      if (kind == AggregateKind::kPct) column_.unit = Unit::kPercent;
      return;
    }
    do {
      source_.canonical += source_.expressions.emplace_back(parseExpression(cursor_, surroundings_, true)).canonical;
    } while (kind == AggregateKind::kDistinct && cursor_.accept(","));
    const Expression& first = source_.expressions.front();
    const bool picksValue =
        kind == AggregateKind::kMin || kind == AggregateKind::kMax || kind == AggregateKind::kPercentile;
    column_.mayBeTime = picksValue && (first.type == ValueType::kTime ||
                                       (query_.timeField && query_.timeField->canonical == first.canonical));
    source_.kind = kind == AggregateKind::kDistinct ? Source::kTexts : Source::kNumbers;
    if (column_.mayBeTime) source_.kind = Source::kNumbersOrTimes;
    if (kind != AggregateKind::kDistinct) column_.unit = unitOf(first);
  }

  void add() {
    std::vector<ArgumentSource>& arguments = query_.arguments;
    const auto same = std::find_if(arguments.begin(), arguments.end(), [this](const ArgumentSource& other) {
      return other.kind == source_.kind && other.canonical == source_.canonical;
    });
    column_.spec.argument = static_cast<std::size_t>(same - arguments.begin());
    if (same == arguments.end()) arguments.push_back(std::move(source_));
    query_.shape.aggregates.push_back(std::move(column_));
  }

  Cursor& cursor_;
  Query& query_;
  Surroundings& surroundings_;
  AggregateColumn column_;
  ArgumentSource source_;
};

}  // namespace

void addAggregates(std::string_view list, Query& query, Surroundings& surroundings) {
  Cursor cursor("--agg", list);
  do {
    AggregateParser(cursor, query, surroundings).parse();
  } while (cursor.accept(","));
  cursor.expectEnd("',' or 'as NAME'");
}

}  // namespace logmill

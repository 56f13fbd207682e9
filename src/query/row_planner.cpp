// Plans the stages that turn final groups into rows.
#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/web.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/planner.h"
#include "query/spec.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/context.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/lexer.h"
#include "query/syntax/result_resolver.h"
#include "result/fill.h"

namespace logmill {
namespace {

// The values of the pivot key are not known yet, so any possible value is a column. One that never occurs is empty.
class PivotResolver final : public ResultResolver {
 public:
  PivotResolver(const ResultSchema& schema, const KeyColumn& key)
      : ResultResolver(schema), key_(key), value_(schema.values.front().expression) {}

  [[nodiscard]] bool knows(std::string_view word, const ParseContext& context) const override {
    return isDigits(word) || ResultResolver::knows(word, context);
  }

 private:
  Expression resolveOther(const TypedName& name, const Lexer& lexer) override {
    if (!key_.mayHaveValue(name.text).value_or(true)) {
      lexer.failAt(name.offset, concat(quote(name.text), " is not a value of ", quote(key_.title),
                                       isStatusClass(name.text) ? "; --pivot 'class(status)' has such columns" : "",
                                       ", and ", unknownColumnText(name.text)));
    }
    Expression cell{.kind = Expression::Kind::kCell, .name = name.text, .staticType = value_.staticType};
    cell.canonical = concat("cell ", name.text);
    return cell;
  }

  const KeyColumn& key_;
  const Expression& value_;
};

// Returns the item without a final ` as NAME`.
std::string_view withoutAlias(std::string_view item) { return item.substr(0, lowerCase(item).rfind(" as ")); }

void addOnce(std::vector<std::size_t>& keys, std::size_t key) {
  if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
}

class SortParser {
 public:
  SortParser(const QuerySpec& options, const ResultSchema& schema, bool scores, ParseContext& context)
      : options_(options), schema_(schema), scores_(scores), context_(context) {}

  SortStage parse() {
    sort_ = {.reverse = options_.reverse, .top = options_.top, .topGroups = options_.topGroups};
    if (scores_ && !(options_.pivot + options_.per).empty())
      failUsage("the rows of explain take neither --per nor --pivot");
    if (!options_.pivot.empty()) addPivot();
    if (!resolver_) resolver_ = std::make_unique<ResultResolver>(schema_);
    addKeys();
    addSort();
    for (const std::string& condition : options_.having) sort_.having.push_back(parseTest("--having", condition));
    for (const std::string& condition : options_.failIf) sort_.failIf.push_back(parseTest("--fail-if", condition));
    return std::move(sort_);
  }

 private:
  [[nodiscard]] std::size_t keyNamed(std::string_view option, std::string_view item) const {
    const std::optional<std::size_t> key = schema_.findColumn(withoutAlias(item));
    if (!key || *key >= schema_.keys.size())
      failUsage(concat(option, ": ", quote(item), " is not one of the result's keys"));
    return *key;
  }

  void addPivot() {
    if (schema_.values.size() > 1)
      failUsage("--pivot allows one aggregate, since each value of its key has one column");
    sort_.pivot = keyNamed("--pivot", options_.pivot);
    resolver_ = std::make_unique<PivotResolver>(schema_, schema_.keys[*sort_.pivot]);
  }

  void addKeys() {
    std::vector<std::size_t> per;
    for (const std::string& item : listItems("--per", options_.per)) addOnce(per, keyNamed("--per", item));
    if (sort_.pivot && std::ranges::count(per, *sort_.pivot) > 0) failUsage("--per and --pivot name the same key");

    if (schema_.every) sort_.keyOrder.push_back(0);
    for (const std::size_t key : per) addOnce(sort_.keyOrder, key);
    for (std::size_t key = 0; key < schema_.keys.size(); ++key) addOnce(sort_.keyOrder, key);
    std::erase(sort_.keyOrder, sort_.pivot);

    sort_.inTimeOrder = schema_.every && options_.sort.empty() && sort_.pivot != 0;
    if (sort_.inTimeOrder) sort_.groupKeys.push_back(0);
    for (const std::size_t key : per) addOnce(sort_.groupKeys, key);
    if (options_.topGroups && sort_.groupKeys.empty()) failUsage("--top-groups needs groups; name them with --per");
  }

  void addSort() {
    const auto isEdge = [this](std::size_t key) { return schema_.keys[key].edgeWidth.has_value(); };
    if (options_.sort == "_key" || (options_.sort.empty() && std::ranges::any_of(sort_.keyOrder, isEdge))) return;
    if (options_.sort.empty()) {
      return addSortColumn(scores_ ? schema_.aggregateAt(ScoreStage::kEvidence) : schema_.columnAt(schema_.keys.size()),
                           std::nullopt);
    }
    for (const auto& [item, isDescending] : sortItems(options_.sort)) {
      if (item == "_key") {
        for (const std::size_t key : sort_.keyOrder) addSortColumn(schema_.columnAt(key), isDescending);
      } else if (const std::optional<std::size_t> column = schema_.findColumn(item)) {
        addSortColumn(schema_.columnAt(*column), isDescending);
      } else {
        Expression by = parseWholeExpression({"--sort", item}, context_, *resolver_);
        // Levels sort by severity, and not by name.
        const bool isLevel = by.kind == Expression::Kind::kRowCall && by.rowFunction == RowFunction::kLevelOfSeverity;
        addSortColumn(isLevel ? Expression(by.arguments[0]) : std::move(by), isDescending);
      }
    }
  }

  void addSortColumn(Expression by, std::optional<bool> isDescending) {
    check(by);
    const bool isKey = by.kind == Expression::Kind::kKey;
    sort_.orderBy.push_back({std::move(by), isDescending.value_or(!isKey) != options_.reverse});
  }

  Expression parseTest(std::string_view option, const std::string& text) {
    using enum RowFunction;
    Expression condition = parseWholeCondition({option, text}, context_, *resolver_);
    check(condition);
    if (sort_.pivot && usesRowFunction(condition, {kShare, kRunning, kChange}))
      failUsage(concat(option,
                       ": a row of a pivot has no share, running total or change as a whole; name one of its columns"));
    return condition;
  }

  void check(const Expression& expression) const {
    checkFitsSchema(expression, schema_);
    expression.forEach([this](const Expression& part) {
      if (part.kind == Expression::Kind::kKey && part.column == sort_.pivot)
        failUsage(concat("the values of ", quote(part.name),
                         " are the columns of the pivot; name one of them, or filter with --where"));
    });
  }

  const QuerySpec& options_;
  const ResultSchema& schema_;
  bool scores_;
  ParseContext& context_;
  std::unique_ptr<ResultResolver> resolver_;
  SortStage sort_;
};

// Returns the indexes of the aggregates that these expressions read.
std::vector<std::size_t> aggregatesIn(std::span<const Expression* const> expressions) {
  std::vector<std::size_t> aggregates;
  for (const Expression* expression : expressions) {
    expression->forEach([&](const Expression& part) {
      if (part.kind == Expression::Kind::kAggregate) addOnce(aggregates, part.column);
    });
  }
  return aggregates;
}

// A row's share is relative to all rows with the same bucket and --per keys. If the result has no other key, the last
// of those keys is left out, since otherwise each row would be 100% of its own total.
std::vector<std::size_t> keysOfShares(const SortStage& sort, const ResultSchema& schema) {
  std::vector<std::size_t> keys(schema.every ? 1 : 0, 0);
  for (const std::size_t key : sort.groupKeys) addOnce(keys, key);
  if (!keys.empty() && keys.size() == schema.keys.size()) keys.pop_back();
  return keys;
}

}  // namespace

std::vector<Stage> planRows(const ResultSchema& schema, const QuerySpec& options, bool scores, ParseContext& context) {
  SortStage sort = SortParser(options, schema, scores, context).parse();
  // The Score stage gives each row its totals, so no window is needed for the shares.
  return scores ? std::vector<Stage>{ScoreStage{}, std::move(sort)} : stagesEndingIn(std::move(sort), schema);
}

std::vector<Stage> stagesEndingIn(SortStage sort, const ResultSchema& schema) {
  const bool hasShares = sort.uses(schema, {RowFunction::kShare});
  const bool hasSeries = sort.uses(schema, {RowFunction::kRunning, RowFunction::kChange});
  // A running total or a change needs the same buckets whatever the order of the rows.
  const bool isOneSeries = sort.keyOrder == std::vector<std::size_t>{0} || (!sort.pivot && schema.hasOnlyFixedKeys());
  const bool fillsBuckets = (isOneSeries && (sort.inTimeOrder || hasSeries)) || failsWhenEmpty(sort, schema);
  const std::vector<std::size_t> all = aggregatesIn(sort.expressions(schema));
  std::vector<const Expression*> sortedBy;
  sortedBy.reserve(sort.orderBy.size());
  for (const SortColumn& column : sort.orderBy) sortedBy.push_back(&column.by);
  const WindowStage ofGroups{{sort.groupKeys, sort.pivot ? all : aggregatesIn(sortedBy)}};
  WindowStage ofSeries;
  for (std::size_t key = 1; key < schema.keys.size(); ++key) ofSeries.partitions.keys.push_back(key);

  // The window of running() and change() is the last before their stage, since another window would reorder the rows.
  std::vector<Stage> stages;
  if (fillsBuckets && !sort.pivot) stages.emplace_back(FillStage{});
  if (hasShares) stages.emplace_back(WindowStage{{keysOfShares(sort, schema), all}});
  if (sort.sortsGroupsByTotals() && !sort.pivot) stages.emplace_back(ofGroups);
  if (hasSeries) stages.emplace_back(std::move(ofSeries));
  if (sort.pivot)
    stages.emplace_back(PivotStage{{sort.keyOrder, all}, *sort.pivot, fillsBuckets, hasShares || hasSeries});
  if (sort.sortsGroupsByTotals() && sort.pivot) stages.emplace_back(ofGroups);
  stages.emplace_back(std::move(sort));
  return stages;
}

}  // namespace logmill

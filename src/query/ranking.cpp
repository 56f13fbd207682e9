#include "query/ranking.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/times.h"
#include "functions/web.h"
#include "plan/static_type.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/lexer.h"
#include "query/syntax/result_resolver.h"
#include "value/level.h"
#include "value/number.h"

namespace logmill {
namespace {

// The values of a pivot's key are not known yet, and one that does not come up is an empty column.
class PivotResolver final : public ResultResolver {
 public:
  PivotResolver(const ResultSchema& schema, const KeyColumn& key)
      : ResultResolver(schema), key_(key), value_(schema.values.front().expression) {}

  [[nodiscard]] bool knows(std::string_view word, const ParseContext& context) const override {
    return isDigits(word) || ResultResolver::knows(word, context);
  }

 private:
  Expression resolveOther(const TypedName& name, const Lexer& lexer) override {
    if (!mayBeValue(key_, name.text).value_or(true)) {
      lexer.failAt(name.offset, concat(quote(name.text), " is no value of ", quote(key_.title),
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

// What stands before ` as NAME`.
std::string_view withoutAlias(std::string_view item) { return item.substr(0, lowerCase(item).rfind(" as ")); }

void addOnce(std::vector<std::size_t>& keys, std::size_t key) {
  if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
}

class RankingBuilder {
 public:
  RankingBuilder(const RankingText& text, const ResultSchema& schema, ParseContext& context)
      : text_(text), schema_(schema), context_(context) {}

  Ranking build() {
    ranking_ = {.reverse = text_.reverse, .top = text_.top, .topGroups = text_.topGroups};
    if (schema_.isContrast() && !(text_.pivot + text_.per).empty())
      failUsage("the rows of explain take neither --per nor --pivot");
    if (!text_.pivot.empty()) addPivot();
    if (!resolver_) resolver_ = std::make_unique<ResultResolver>(schema_);
    addKeys();
    addSort();
    for (const std::string& condition : text_.having) ranking_.having.push_back(parseTest("--having", condition));
    for (const std::string& condition : text_.failIf) ranking_.failIf.push_back(parseTest("--fail-if", condition));
    return std::move(ranking_);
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
    ranking_.pivot = keyNamed("--pivot", text_.pivot);
    resolver_ = std::make_unique<PivotResolver>(schema_, schema_.keys[*ranking_.pivot]);
  }

  void addKeys() {
    std::vector<std::size_t> per;
    for (const std::string& item : listItems("--per", text_.per)) addOnce(per, keyNamed("--per", item));
    if (ranking_.pivot && std::ranges::count(per, *ranking_.pivot) > 0)
      failUsage("--per and --pivot name the same key");

    // A row is all of its own group, so its share is of the next wider one.
    std::vector<std::size_t>& shareKeys = ranking_.shareKeys;
    if (schema_.every) shareKeys.push_back(0);
    for (const std::size_t key : per) addOnce(shareKeys, key);
    ranking_.keyOrder = shareKeys;
    if (!shareKeys.empty() && shareKeys.size() == schema_.keys.size()) shareKeys.pop_back();
    for (std::size_t key = 0; key < schema_.keys.size(); ++key) addOnce(ranking_.keyOrder, key);
    std::erase(ranking_.keyOrder, ranking_.pivot);

    ranking_.inTimeOrder = schema_.every && text_.sort.empty() && ranking_.pivot != 0;
    if (ranking_.inTimeOrder) ranking_.groupKeys.push_back(0);
    for (const std::size_t key : per) addOnce(ranking_.groupKeys, key);
    if (text_.topGroups && ranking_.groupKeys.empty()) failUsage("--top-groups needs groups; name them with --per");
  }

  void addSort() {
    const auto isEdge = [this](std::size_t key) { return schema_.keys[key].edgeWidth.has_value(); };
    if (text_.sort == "_key" || (text_.sort.empty() && std::ranges::any_of(ranking_.keyOrder, isEdge))) return;
    // By then the fingerprint has given way to the evidence.
    const std::optional<std::size_t> evidence = schema_.placeOf(AggregateKind::kSetHash);
    if (text_.sort.empty())
      return addSortColumn(evidence ? schema_.aggregateAt(*evidence) : schema_.columnAt(schema_.keys.size()),
                           std::nullopt);
    for (const auto& [item, isDescending] : sortItems(text_.sort)) {
      if (item == "_key") {
        for (const std::size_t key : ranking_.keyOrder) addSortColumn(schema_.columnAt(key), isDescending);
      } else if (const std::optional<std::size_t> column = schema_.findColumn(item)) {
        addSortColumn(schema_.columnAt(*column), isDescending);
      } else {
        addSortColumn(parseWholeExpression({"--sort", item}, context_, *resolver_), isDescending);
      }
    }
  }

  void addSortColumn(Expression by, std::optional<bool> isDescending) {
    check(by);
    const bool isKey = by.kind == Expression::Kind::kKey;
    ranking_.sort.push_back({std::move(by), isDescending.value_or(!isKey) != text_.reverse});
  }

  Expression parseTest(std::string_view option, const std::string& text) {
    using enum RowFunction;
    Expression condition = parseWholeCondition({option, text}, context_, *resolver_);
    check(condition);
    if (ranking_.pivot && usesRowFunction(condition, {kShare, kRunning, kChange}))
      failUsage(concat(option,
                       ": a row of a pivot has no share, running total or change as a whole; name one of its columns"));
    return condition;
  }

  void check(const Expression& expression) const {
    checkFitsSchema(expression, schema_);
    expression.forEach([this](const Expression& part) {
      if (part.kind == Expression::Kind::kKey && part.column == ranking_.pivot)
        failUsage(concat("the values of ", quote(part.name),
                         " are the columns of the pivot; name one of them, or filter with --where"));
    });
  }

  const RankingText& text_;
  const ResultSchema& schema_;
  ParseContext& context_;
  std::unique_ptr<ResultResolver> resolver_;
  Ranking ranking_;
};

}  // namespace

void RankingText::overrideWith(const RankingText& later) {
  if (!later.per.empty()) per = later.per;
  if (!later.pivot.empty()) pivot = later.pivot;
  if (!later.sort.empty()) sort = later.sort;
  if (!later.sort.empty() || later.reverse) reverse = later.reverse;
  if (later.top) top = later.top;
  if (later.topGroups) topGroups = later.topGroups;
  if (!later.having.empty()) having = later.having;
  if (!later.failIf.empty()) failIf = later.failIf;
}

Ranking buildRanking(const RankingText& text, const ResultSchema& schema, ParseContext& context) {
  return RankingBuilder(text, schema, context).build();
}

std::vector<const Expression*> expressionsOf(const ResultSchema& schema, const Ranking& ranking) {
  std::vector<const Expression*> all;
  all.reserve(schema.values.size());
  for (const ValueColumn& value : schema.values) all.push_back(&value.expression);
  for (const SortColumn& column : ranking.sort) all.push_back(&column.by);
  for (const Expression& condition : ranking.having) all.push_back(&condition);
  for (const Expression& condition : ranking.failIf) all.push_back(&condition);
  return all;
}

std::optional<bool> mayBeValue(const KeyColumn& key, std::string_view text) {
  if (text == "-") return true;
  if (key.type == KeyType::kNumber) return exactNumber(text).has_value();
  if (key.type == KeyType::kWeekday) return text.size() == 3 && weekdayNamed(text);
  if (key.spelling == StaticType::Spelling::kClass) return isStatusClass(text);
  return staticTypeOfField(key.typed).isLevel ? std::optional(levelOf(text).has_value()) : std::nullopt;
}

bool anyUses(std::span<const Expression* const> expressions, std::initializer_list<RowFunction> functions) {
  return std::ranges::any_of(expressions,
                             [functions](const Expression* each) { return usesRowFunction(*each, functions); });
}

std::vector<SortItem> sortItems(std::string_view list) {
  std::vector<SortItem> items;
  for (const std::string& item : listItems("--sort", list)) {
    const std::size_t space = item.rfind(' ');
    const std::string ending = space == kNotFound ? "" : lowerCase(item.substr(space + 1));
    const bool hasDirection = ending == "asc" || ending == "desc";
    items.push_back({hasDirection ? std::string(trim(item.substr(0, space))) : item,
                     hasDirection ? std::optional(ending == "desc") : std::nullopt});
  }
  return items;
}

}  // namespace logmill

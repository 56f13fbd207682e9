#include "query/query.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "plan/calls.h"
#include "plan/static_type.h"
#include "query/built_in_aggregates.h"
#include "query/identity.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/units.h"
#include "query/syntax/value_list.h"
#include "query/visit_plan.h"
#include "value/column.h"

namespace logmill {
namespace {

bool isWord(const Key& key) { return sameName(key.expression.name, "word"); }

// A key may be named by the title that the preset or --by gives it.
void resolveTitle(Key& key, const std::vector<Key>& titled) {
  const auto found = std::find_if(titled.begin(), titled.end(), [&](const Key& other) {
    return other.column.title != other.column.typed && other.column.title == key.column.typed;
  });
  if (found != titled.end()) key = *found;
}

class Composer {
 public:
  Composer(const ParsedQuery& question, const Preset& preset)
      : question_(question), preset_(preset), context_(question.context) {}

  Query compose() {
    query_.schema.zone = context_.zone;
    query_.schema.every = preset_.every.empty() ? question_.every : parseSpan(preset_.every);
    query_.schema.period = question_.windowAt(context_.now).period();
    addRules();
    preset_.yields == Preset::Yields::kContrast ? addContrast() : addKeys();
    if (preset_.yields != Preset::Yields::kRecords) {
      addAggregates();
      addRanking();
    } else {
      query_.ranking.sort = question_.recordOrder;
    }
    query_.ranking.top = preset_.top ? preset_.top : question_.text.ranking.top;
    addIdentity(question_, preset_, query_);
    query_.respellings = std::move(context_.respellings);
    query_.filesRead = std::move(context_.files.pathsRead);
    return std::move(query_);
  }

 private:
  void addRules() {
    query_.records = question_.records;
    query_.records.minFields = std::max(query_.records.minFields, preset_.minFields);
    query_.records.role = preset_.role;
    query_.filter = question_.filter;
    if (!preset_.require.empty())
      query_.filter.required.push_back(parseWholeExpression({"--require", preset_.require}, context_));
    if (question_.visits) return;  // the other rules are for its page views
    for (const std::string& condition : preset_.where) {
      query_.filter.where.push_back(parseWholeCondition({"--where", condition}, context_));
    }
  }

  // Those of --per, the others of --by, and that of --pivot if it is none of them.
  std::vector<Key> keysInOrder() {
    const std::vector<Key> defaults = parseKeys({"--by", preset_.key}, context_);
    std::vector<Key> by = question_.by.empty() && !query_.schema.every ? defaults : question_.by;
    if (preset_.yields == Preset::Yields::kGroupsOfWords || preset_.yields == Preset::Yields::kGroupsOfPatterns) {
      const std::string_view name = preset_.yields == Preset::Yields::kGroupsOfWords ? "word" : "pattern";
      const auto isIt = [name](const Key& key) { return sameName(key.expression.name, name); };
      if (std::ranges::none_of(by, isIt)) by.push_back(parseKeys({"--by", name}, context_)[0]);
    }
    for (Key& key : by) resolveTitle(key, defaults);

    std::vector<Key> keys = question_.per;
    for (Key& key : keys) {
      resolveTitle(key, by);
      resolveTitle(key, defaults);
    }
    if (query_.schema.every) std::erase_if(keys, [](const Key& key) { return key.column.typed == "time"; });
    const auto perCount = std::ssize(keys);
    for (const Key& key : by) {
      const auto same = std::find_if(keys.begin(), keys.begin() + perCount, [&](const Key& other) {
        return other.expression.canonical == key.expression.canonical;
      });
      if (same == keys.begin() + perCount) {
        keys.push_back(key);
      } else if (key.column.title != key.column.typed) {
        same->column.title = key.column.title;
      }
    }
    if (question_.pivot) addPivot(*question_.pivot, keys);
    return keys;
  }

  void addPivot(Key key, std::vector<Key>& keys) const {
    resolveTitle(key, keys);
    const auto isSame = [&](const Key& other) { return other.expression.canonical == key.expression.canonical; };
    const bool isBucket = query_.schema.every && key.column.typed == "time";
    if (!isBucket && std::ranges::none_of(keys, isSame)) keys.push_back(std::move(key));
  }

  void addContrast() {
    if (!question_.when) failUsage("explain needs --when, as in --when status=5xx or --when 'time>=14:10'");
    query_.contrast = {*question_.when, question_.by};
    query_.schema.keys = {{"field", "field"}, {"value", "value", KeyType::kPattern}};
  }

  void addKeys() {
    if (query_.schema.every) query_.schema.keys.push_back({"time", "time", KeyType::kBucket});
    for (const Key& key : keysInOrder()) {
      if (preset_.yields == Preset::Yields::kGroupsOfWords && isWord(key)) {
        if (query_.words) continue;
        query_.words = question_.words;
        query_.wordPlace = query_.schema.keys.size();
      } else {
        query_.keys.push_back(key.expression);
      }
      query_.schema.keys.push_back(key.column);
    }
  }

  // Aggregates that read the same thing share it.
  void addAggregates() {
    std::vector<AggregateArgument>& arguments = query_.arguments;
    ValueList list = question_.values.columns.empty() ? parseValueList(preset_.agg, context_) : question_.values;
    if (query_.contrast) list = contrastOn(query_.contrast->when);
    if (preset_.yields == Preset::Yields::kGroupsOfPatterns)
      std::ranges::move(courseOfPatterns(context_), std::back_inserter(list.calls));
    for (AggregateCall& call : list.calls) {
      const auto same = std::find_if(arguments.begin(), arguments.end(), [&](const AggregateArgument& other) {
        return other.kind == call.source.kind && other.canonical == call.source.canonical;
      });
      call.aggregate.spec.argument = static_cast<std::size_t>(same - arguments.begin());
      if (same == arguments.end()) arguments.push_back(std::move(call.source));
      query_.schema.aggregates.push_back(std::move(call.aggregate));
    }
    query_.schema.values = std::move(list.columns);
    resolveValues(query_.schema);
  }

  void addRanking() {
    const ResultSchema& schema = query_.schema;
    query_.ranking = buildRanking(question_.text.ranking, schema, context_);
    for (const Expression* expression : expressionsOf(schema, query_.ranking)) {
      forEachInSeconds(*expression, [this](const Expression& part) {
        part.forEach(std::bind_front(&Composer::addInSeconds, this));
      });
      expression->forEach(std::bind_front(&Composer::checkOperands, this));
    }
  }

  // What a key or an aggregate of the result is of. Null for the bucket, the word and `count`.
  [[nodiscard]] const Expression* sourceOf(const Expression& part) const {
    const ResultSchema& schema = query_.schema;
    if (part.kind == Expression::Kind::kAggregate) {
      const std::vector<Expression>& sources =
          query_.arguments[schema.aggregates[part.column].spec.argument].expressions;
      return sources.empty() ? nullptr : sources.data();
    }
    const std::size_t buckets = schema.every ? 1 : 0;
    if (part.kind != Expression::Kind::kKey || part.column < buckets || query_.contrast ||
        (query_.words && part.column == query_.wordPlace))
      return nullptr;
    return &query_.keys[part.column - buckets - (query_.words && query_.wordPlace < part.column ? 1 : 0)];
  }

  // In a result, nothing tells what a table gave from a key that it lacked.
  void checkOperands(const Expression& call) const {
    const bool isArithmetic = call.kind == Expression::Kind::kCall && call.staticType.type == KeyType::kNumber &&
                              call.function != Function::kLen;
    for (const Expression& operand :
         isArithmetic || call.kind == Expression::Kind::kRowCall ? call.arguments : std::vector<Expression>()) {
      const Expression* const source =
          operand.staticType.type == KeyType::kText ? sourceOf(operand.resolved()) : nullptr;
      if (source == nullptr || source->staticType.type != KeyType::kText) continue;
      source->forEach([&](const Expression& part) {
        if (!part.constants.table) return;
        failUsage(concat(
            quote(operand.name),
            " is a text from lookup(); for its number use an aggregate, as in max(lookup(...)) or sum(n*lookup(...))"));
      });
    }
  }

  void addInSeconds(const Expression& part) {
    const ResultSchema& schema = query_.schema;
    if (part.staticType.unit != Unit::kSeconds) return;
    if (part.kind == Expression::Kind::kCell)
      schema.values[0].expression.forEach(std::bind_front(&Composer::addInSeconds, this));
    if (const Expression* source = sourceOf(part)) query_.inSeconds.push_back(*source);
  }

  const ParsedQuery& question_;
  const Preset& preset_;
  ParseContext context_;
  Query query_;
};

}  // namespace

Query composeQuery(const ParsedQuery& question, const Preset& preset) {
  Query query = Composer(question, preset).compose();
  return question.visits ? withVisits(question, preset, std::move(query)) : query;
}

}  // namespace logmill

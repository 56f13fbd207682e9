#include "query/planner.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "plan/expression.h"
#include "query/syntax/condition_parser.h"
#include "query/syntax/expression_parser.h"
#include "query/syntax/units.h"
#include "query/syntax/value_list.h"
#include "value/column.h"

namespace logmill {
namespace {

// --per and --pivot may name a key by the title that --by or the preset gives it.
void resolveTitle(Key& key, const std::vector<Key>& titled) {
  const auto found = std::ranges::find_if(titled, [&](const Key& other) {
    return other.column.title != other.column.typed && other.column.title == key.column.typed;
  });
  if (found != titled.end()) key = *found;
}

Expression unnestedItem() { return {.kind = Expression::Kind::kItem}; }

AggregateCall builtInCall(std::string typed, AggregateKind kind, AggregateArgument::Kind reads, const Expression& of) {
  return {{std::move(typed), {kind}}, {.kind = reads, .expressions = {of}, .canonical = of.canonical}};
}

// The table of `patterns` shows each pattern's worst level and its trend.
std::vector<AggregateCall> aggregatesOfPatterns(const ParseContext& context) {
  using enum AggregateArgument::Kind;
  const Expression level = context.definitions.find("level").value_or(Expression::ofOptionalField("level"));
  return {builtInCall("(level)", AggregateKind::kMax, kNumbers, callOf(Function::kSeverity, {level})),
          builtInCall("(trend)", AggregateKind::kTrend, kNumbersOrTimes, Expression::ofTimeIfAny())};
}

// The aggregates are in the order of ScoreStage::AggregateIndex.
ValueList valuesToScore(const Expression& when) {
  using enum AggregateArgument::Kind;
  const Expression hash = callOf(Function::kRecordHash, {Expression::ofField("_line")});
  return {.calls = {builtInCall("count(matching)", AggregateKind::kCountIf, kCondition, when),
                    builtInCall("count(others)", AggregateKind::kCountIf, kCondition, negated(when)),
                    builtInCall("(fingerprint)", AggregateKind::kSetHash, kNumbers, hash)},
          .columns = {{"matching", "count(matching)"},
                      {"matching_pct", "share(matching)"},
                      {"others", "count(others)"},
                      {"others_pct", "share(others)"}}};
}

// Repeats each aggregate and column for the earlier window of --compare. A group has the records of both windows, so
// even `count` needs a condition.
void addEarlierWindow(ValueList& list) {
  for (AggregateCall& call : list.calls) {
    if (call.aggregate.spec.kind == AggregateKind::kCount) call.aggregate.spec.kind = AggregateKind::kCountIf;
  }
  for (AggregateCall call : std::vector(list.calls)) {
    call.aggregate.typed += kComparisonEndings[0];
    call.aggregate.quoting = {};
    call.argument.isOfEarlierWindow = true;
    list.calls.push_back(std::move(call));
  }
  for (const ValueColumn& column : std::exchange(list.columns, {})) {
    list.columns.push_back(column);
    for (const std::string_view ending : kComparisonEndings)
      list.columns.push_back({concat(column.title, ending), concat(column.typed, ending)});
  }
}

bool needsLevel(const Expression& condition) {
  if (condition.kind == Expression::Kind::kAll) return std::ranges::any_of(condition.arguments, needsLevel);
  return condition.comparison && !condition.comparison->matchesMissing && condition.arguments[0].staticType.isLevel;
}

class Planner {
 public:
  Planner(const ParsedQuery& query, const Preset& preset)
      : query_(query), preset_(preset), defaults_(preset.defaults), context_(query.context), filter_(query.filter) {}

  PlannedQuery run() {
    addRules();
    if (!defaults_.every.empty() || query_.every)
      aggregate_.addBucketKey(defaults_.every.empty() ? *query_.every : parseSpan("--every", defaults_.every));
    aggregate_.schema.zone = context_.zone;
    aggregate_.schema.period = query_.periodAt(context_.now);
    aggregate_.schema.compare = query_.compare;
    filter_.earlier = aggregate_.schema.earlierWindow();
    is(Operation::kExplain) ? addFieldKeys() : addKeys();
    if (!is(Operation::kPrintRecords)) addAggregates();
    std::vector<Stage> rowStages = is(Operation::kPrintRecords) ? std::vector<Stage>() : planRowStages();
    QueryIdentity identity = identityOf(query_, preset_, aggregate_);

    if (is(Operation::kPrintRecords)) {
      plan_.stages = {std::move(filter_), planProject()};
    } else if (is(Operation::kCountVisits)) {
      plan_.stages = planVisits(query_, preset_, std::move(filter_), aggregate_);
    } else {
      plan_.stages.emplace_back(std::move(filter_));
      if (unnest_) plan_.stages.emplace_back(*std::move(unnest_));
      plan_.stages.emplace_back(aggregate_);
    }
    addArraysAndSeries(plan_, query_);
    if (!rowStages.empty() && aggregate_.schema.hasPatterns()) plan_.stages.emplace_back(ClusterStage{});
    std::ranges::move(rowStages, std::back_inserter(plan_.stages));
    return {std::move(plan_), std::move(identity), std::move(context_.files.pathsRead)};
  }

 private:
  [[nodiscard]] bool is(Operation operation) const { return query_.spec.operation == operation; }

  void addRules() {
    plan_.scan = query_.scan;
    plan_.scan.minFields = std::max<std::size_t>(plan_.scan.minFields, defaults_.minFields.value_or(0));
    plan_.scan.alias = preset_.alias;
    plan_.scan.needsWebLog = preset_.needsWebLog;
    plan_.scan.testsLevel = std::ranges::any_of(filter_.where, needsLevel);
    if (!defaults_.require.empty())
      filter_.required.push_back(parseWholeExpression({"--require", defaults_.require}, context_));
    if (is(Operation::kCountVisits)) return;  // The preset's conditions choose page views, and not visits.
    for (const std::string& condition : defaults_.where)
      filter_.where.push_back(parseWholeCondition({"--where", condition}, context_));
  }

  // A --set that changes nothing is refused, since the user may believe that it masks a value in what is printed.
  ProjectStage planProject() const {
    const QuerySpec& spec = query_.spec;
    ProjectStage project{.columns = query_.by,
                         .orderBy = query_.recordOrder,
                         .top = spec.top,
                         .redacts = spec.redact,
                         .namesFiles = spec.namesFiles && query_.by.empty(),
                         .printsLoneHeader = !spec.match};
    if (const std::uint64_t both = spec.context.value_or(0); spec.context || spec.beforeContext || spec.afterContext)
      project.context = {spec.beforeContext.value_or(both), spec.afterContext.value_or(both)};
    project.line = context_.definitions.find("_line").value_or(project.line);
    std::vector<Expression> used(project.columns.empty() ? 1 : 0, project.line);
    for (const Key& column : project.columns) used.push_back(column.expression);
    for (const SortColumn& column : project.orderBy) used.push_back(column.by);
    const std::vector<bool> isPrinted = context_.definitions.usedBy(used);
    std::vector<bool> isUsed = query_.setsUsedWith(std::move(used));
    for (std::size_t i = 0; i < isUsed.size() && project.columns.empty(); ++i)
      isUsed[i] = isUsed[i] && (isPrinted[i] || !context_.definitions.masksOwnField(i));
    if (const auto unused = std::ranges::find(isUsed, false); unused != isUsed.end()) {
      failUsage(concat("--set ", quote(query_.spec.set[unused - isUsed.begin()]),
                       " would change nothing that is printed; name that field in --fields",
                       project.columns.empty() ? ", or change the whole record with --set _line=EXPR" : ""));
    }
    return project;
  }

  // The keys of --per come first, then the other keys of --by, and then the key of --pivot if it is not among them.
  std::vector<Key> keysInOrder() {
    const bool hasBuckets = aggregate_.schema.every.has_value();
    const std::vector<Key> defaults = parseKeys({"--by", defaults_.by}, context_);
    std::vector<Key> by = query_.by.empty() && !hasBuckets ? defaults : query_.by;
    if (is(Operation::kCountWords) || is(Operation::kCountPatterns)) {
      const std::string_view name = is(Operation::kCountWords) ? "word" : "pattern";
      const auto isIt = [name](const Key& key) { return sameName(key.expression.name, name); };
      if (std::ranges::none_of(by, isIt)) by.push_back(parseKeys({"--by", name}, context_)[0]);
    }
    for (Key& key : by) resolveTitle(key, defaults);
    std::vector<Key> keys = query_.per;
    for (Key& key : keys) {
      resolveTitle(key, by);
      resolveTitle(key, defaults);
    }
    const auto isBucket = [hasBuckets](const Key& key) { return hasBuckets && key.column.typed == "time"; };
    const auto canonicalOf = [](const Key& key) { return key.expression.canonical; };
    std::erase_if(keys, isBucket);
    const auto perCount = std::ssize(keys);
    for (const Key& key : by) {
      const auto same = std::ranges::find(keys.begin(), keys.begin() + perCount, canonicalOf(key), canonicalOf);
      if (same == keys.begin() + perCount) {
        keys.push_back(key);
      } else if (key.column.title != key.column.typed) {
        same->column.title = key.column.title;
      }
    }
    if (std::optional<Key> pivot = query_.pivot) {
      resolveTitle(*pivot, keys);
      if (!isBucket(*pivot) && std::ranges::count(keys, canonicalOf(*pivot), canonicalOf) == 0) keys.push_back(*pivot);
    }
    return keys;
  }

  void addKeys() {
    for (Key& key : keysInOrder()) {
      if (is(Operation::kCountWords) && sameName(key.expression.name, "word")) {
        if (unnest_) continue;
        unnest_ = {query_.words};
        key.expression = unnestedItem();
      }
      aggregate_.addKey(std::move(key));
    }
  }

  void addFieldKeys() {
    if (!query_.when) failUsage("explain needs --when, as in --when status=5xx or --when 'time>=14:10'");
    unnest_ = {FieldItems{query_.by, *query_.when}};
    aggregate_.addKey({unnestedItem(), {"field", "field"}});
    aggregate_.addKey({unnestedItem(), {"value", "value", KeyType::kPattern}});
  }

  // Aggregates that read the same thing share one argument.
  void addAggregates() {
    ValueList list = query_.values;
    if (list.columns.empty()) list = parseValueList(defaults_.agg.empty() ? "count" : defaults_.agg, context_);
    if (is(Operation::kExplain)) list = valuesToScore(query_.when.value());
    if (is(Operation::kCountPatterns))
      std::ranges::move(aggregatesOfPatterns(context_), std::back_inserter(list.calls));
    if (query_.compare) addEarlierWindow(list);
    std::vector<AggregateArgument>& arguments = aggregate_.arguments;
    for (AggregateCall& call : list.calls) {
      const auto same = std::ranges::find_if(arguments, [&](const AggregateArgument& other) {
        return other.kind == call.argument.kind && other.canonical == call.argument.canonical &&
               other.isOfEarlierWindow == call.argument.isOfEarlierWindow;
      });
      call.aggregate.spec.argument = static_cast<std::size_t>(same - arguments.begin());
      if (same == arguments.end()) arguments.push_back(std::move(call.argument));
      aggregate_.schema.aggregates.push_back(std::move(call.aggregate));
    }
    aggregate_.schema.values = std::move(list.columns);
    resolveValues(aggregate_.schema, context_.isStored());
  }

  std::vector<Stage> planRowStages() {
    QuerySpec options = query_.spec;
    if (defaults_.top) options.top = defaults_.top;
    if (!defaults_.sort.empty()) options.sort = defaults_.sort;
    std::vector<Stage> stages = planRows(aggregate_.schema, options, /*scores=*/is(Operation::kExplain), context_);
    for (const Expression* expression : std::get<SortStage>(stages.back()).expressions(aggregate_.schema)) {
      forEachInSeconds(*expression,
                       [this](const Expression& part) { part.forEach(std::bind_front(&Planner::addInSeconds, this)); });
      expression->forEach(std::bind_front(&Planner::checkOperands, this));
      expression->forEach([this](const Expression& part) {
        if (part.comparison && part.arguments[0].kind == Expression::Kind::kKey)
          aggregate_.keyComparisons.push_back(part);
      });
    }
    return stages;
  }

  // Returns the expression on records that feeds a key or an aggregate. Returns null for `count` and for other parts.
  [[nodiscard]] const Expression* sourceOf(const Expression& part) const {
    if (part.kind == Expression::Kind::kKey) return &aggregate_.keys[part.column];
    if (part.kind != Expression::Kind::kAggregate) return nullptr;
    const AggregateArgument& argument = aggregate_.arguments[aggregate_.schema.aggregates[part.column].spec.argument];
    return argument.expressions.empty() ? nullptr : argument.expressions.data();
  }

  // lookup() gives the key itself where its table has no row. In a result the two can no longer be told apart, so
  // arithmetic on such a text could silently use a key as a number.
  void checkOperands(const Expression& call) const {
    const bool isArithmetic = call.kind == Expression::Kind::kCall && call.staticType.type == KeyType::kNumber &&
                              call.function != Function::kLen;
    if (!isArithmetic && call.kind != Expression::Kind::kRowCall) return;
    for (const Expression& operand : call.arguments) {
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
    if (part.staticType.unit != Unit::kSeconds) return;
    if (part.kind == Expression::Kind::kCell)
      aggregate_.schema.values[0].expression.forEach(std::bind_front(&Planner::addInSeconds, this));
    if (const Expression* source = sourceOf(part)) aggregate_.inSeconds.push_back(*source);
  }

  const ParsedQuery& query_;
  const Preset& preset_;
  const QuerySpec& defaults_;
  ParseContext context_;
  FilterStage filter_;
  std::optional<UnnestStage> unnest_;
  AggregateStage aggregate_;
  Plan plan_;
};

}  // namespace

PlannedQuery planQuery(const ParsedQuery& query, const Preset& preset) { return Planner(query, preset).run(); }

}  // namespace logmill

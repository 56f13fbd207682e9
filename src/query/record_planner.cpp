// Adds the record stages that --each and `over` need to a plan, and moves each test to the earliest Filter stage that
// has all of its fields.
#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "query/carried_values.h"
#include "query/planner.h"

namespace logmill {
namespace {

class SeriesSplitter final : public CarriedValueSplitter {
 public:
  explicit SeriesSplitter(SeriesStage& series) : series_(series) {}

  [[nodiscard]] bool hasFoundOver() const { return keyNames_.has_value(); }

  void splitStage(FilterStage& filter) {
    for (auto* tests : {&filter.required, &filter.requiredOfKept}) {
      for (Expression& value : *tests) split(value, Need::kAsLogged);
    }
    for (Expression& condition : filter.where) split(condition);
  }

  void splitStage(UnnestStage& unnest) {
    if (auto* const words = std::get_if<WordItems>(&unnest.items)) return split(words->source);
    std::vector<Key>& fields = std::get<FieldItems>(unnest.items).fields;
    for (Key& field : fields) split(field.expression);
    // Only a record's own file can tell which fields it has.
    if (fields.empty())
      series_.fields = std::exchange(unnest, {CarriedItems{Expression::ofCarried(carry({}, Need::kFields))}});
  }

  void splitStage(AggregateStage& aggregate) {
    split(aggregate);
    for (Expression& value : aggregate.inSeconds) split(value);
    const auto readsTime = [](const AggregateArgument& each) {
      return each.kind == AggregateArgument::Kind::kRecordTime;
    };
    if (aggregate.schema.every || aggregate.schema.compare || std::ranges::any_of(aggregate.arguments, readsTime))
      carry({}, Need::kRecordTime);
  }

  void splitStage(ProjectStage& project) {
    for (SortColumn& column : project.orderBy) split(column.by, Need::kSortable);
    if (isComputedLater(project.line)) failUsage("--set _line cannot have `over`; print that value with --fields");
    if (std::ranges::none_of(project.columns, [this](const Key& key) { return isComputedLater(key.expression); })) {
      project.printed = Expression::ofCarried(carry({}, Need::kPrinted));
      return;
    }
    if (project.redacts)
      failUsage("--redact cannot change what `over` takes from other records; use redact(f) in --fields");
    for (Key& column : project.columns) split(column.expression, Need::kAsLogged);
  }

  template <typename Other>
  void splitStage(Other& /*stage*/) {}

 private:
  bool splitOwn(Expression& over, Need need) override {
    if (over.comparison && over.comparison->ambiguousWord && isComputedLater(over))
      series_.comparisons.push_back(over.comparison);
    if (over.kind != Expression::Kind::kOver) return false;
    const SeriesFunction& function = *over.seriesFunction;
    takeKeys(over);
    using enum SeriesStage::Order;
    series_.order =
        std::max(series_.order, function.within ? kByTime : (function.needsOrder() ? kByTimeIfLogged : kAny));
    over.canonical += concat(" as ", static_cast<int>(need = function.passesValueOn() ? need : needOf(function)));
    for (Expression& argument : over.arguments) {
      // `first` and `last` pass a value on unchanged. A record is not dropped here for a cast that only the expression
      // around them needs.
      const bool isPlain = function.passesValueOn() && argument.kind == Expression::Kind::kField;
      if (function.kind == SeriesFunction::Kind::kAggregate && !isPlain && !isComputedLater(argument))
        series_.carried[carry(argument, function.passesValueOn() ? Need::kAsItIs : need)].mustBeGood = true;
      split(argument, need);
    }
    return true;
  }

  static Need needOf(const SeriesFunction& function) {
    const AggregateKind kind = function.aggregate.kind;
    if (picksByOrder(kind)) return function.mayBeTime ? Need::kNumberOrTime : Need::kRanked;
    return readsNumbers(kind) ? Need::kNumber : Need::kAsItIs;
  }

  void takeKeys(Expression& over) {
    const auto first = over.arguments.end() - static_cast<std::ptrdiff_t>(over.seriesFunction->keyCount);
    std::vector<Expression> keys(first, over.arguments.end());
    over.arguments.erase(first, over.arguments.end());
    std::set<std::string> names;
    for (const Expression& key : keys)
      names.insert(key.isOptional ? Expression::ofField(key.name).canonical : key.canonical);
    if (!keyNames_) {
      keyNames_ = names;
      firstOver_ = over.name;
      series_.keys = std::move(keys);
    }
    if (names == keyNames_) return;
    failUsage(concat(
        "every `over` of a query must have the same keys, and ", quote(firstOver_), " and ", quote(over.name),
        " do not; compute one with `logmill clean --fields LIST -O jsonl`, and pipe that into a second logmill"));
  }

  [[nodiscard]] bool isComputedLater(const Expression& expression) const override {
    return expression.has(Expression::Kind::kOver);
  }

  std::size_t carry(Expression value, Need need) override {
    if (need == Need::kKey) need = Need::kAsItIs;
    std::vector<CarriedValue>& carried = series_.carried;
    const auto same = std::ranges::find_if(carried, [&](const CarriedValue& each) {
      return each.need == need && each.expression.canonical == value.canonical;
    });
    if (same != carried.end()) return static_cast<std::size_t>(same - carried.begin());
    carried.push_back({std::move(value), need});
    return carried.size() - 1;
  }

  SeriesStage& series_;
  std::optional<std::set<std::string>> keyNames_;
  std::string firstOver_;
};

// Adds each part of a condition that is joined by `and` to the list.
void addConjuncts(const Expression& condition, std::vector<Expression>& conjuncts) {
  if (condition.kind != Expression::Kind::kAll) return conjuncts.push_back(condition);
  for (const Expression& part : condition.arguments) addConjuncts(part, conjuncts);
}

// Splits a filter into one filter before each array's Unnest stage, one after the last of those, and one after the
// Series stage. Each test goes to the first that has its fields.
std::vector<FilterStage> pushDown(const FilterStage& all, std::size_t arrays, const Expression& recordTime) {
  std::vector<FilterStage> filters(arrays + 2);
  const auto indexFor = [arrays](const Expression& expression) {
    std::size_t index = 0;
    expression.forEach([&](const Expression& part) {
      if (part.kind == Expression::Kind::kArrayItem) index = std::max(index, part.column + 1);
      if (part.kind == Expression::Kind::kOver) index = arrays + 1;
    });
    return index;
  };
  std::vector<Expression> conjuncts;
  for (const Expression& condition : all.where) addConjuncts(condition, conjuncts);
  for (const Expression& condition : conjuncts) filters[indexFor(condition)].where.push_back(condition);
  for (const Expression& value : all.required) filters[indexFor(value)].required.push_back(value);
  for (const Expression& value : all.requiredOfKept)
    filters[std::max(indexFor(value), arrays)].requiredOfKept.push_back(value);
  FilterStage& ofTime = filters[indexFor(recordTime)];
  ofTime.since = all.since;
  ofTime.until = all.until;
  ofTime.earlier = all.earlier;
  return filters;
}

void checkProject(ProjectStage& project, bool hasArrays) {
  project.isOfWholeRecords = false;
  if (project.context) failUsage("-A, -B and -C cannot be used with --each or `over`");
  if (!hasArrays) return;
  if (project.columns.empty())
    failUsage("--each needs --fields, to say what to print for each item; the field _line is the item's whole record");
  if (project.redacts) failUsage("--redact cannot be used with --each; use redact(f) in --fields");
}

}  // namespace

void addArraysAndSeries(Plan& plan, const ParsedQuery& query) {
  if (query.arrays.empty() && !query.usesOver()) return;
  const Expression recordTime = query.scan.timeField.value_or(Expression::ofRecordTime());
  if (recordTime.has(Expression::Kind::kOver))
    failUsage("the record's time cannot have `over`, because `over` sorts the records by that time");
  const FilterStage all = std::get<FilterStage>(plan.stages.front());
  std::vector<FilterStage> filters = pushDown(all, query.arrays.size(), recordTime);

  SeriesStage series{.splitTime = all.earlier ? all.since : std::nullopt};
  SeriesSplitter splitter(series);
  std::vector<Stage> afterSeries(plan.recordStages().begin(), plan.recordStages().end());
  afterSeries.front() = filters.back();
  // A --set with `over` may be unused. Splitting a copy of the stages shows whether a Series stage is needed.
  std::vector<Stage> split = afterSeries;
  for (Stage& stage : split) std::visit([&](auto& each) { splitter.splitStage(each); }, stage);

  std::vector<Stage> stages;
  for (std::size_t array = 0; array < query.arrays.size(); ++array)
    stages.insert(stages.end(), {filters[array], UnnestStage{query.arrays[array]}});
  FilterStage& ofItems = filters[query.arrays.size()];
  if (splitter.hasFoundOver()) {
    if (all.earlier && all.earlier->end > all.since)
      failUsage("`over` needs the two windows of --compare not to overlap");
    stages.insert(stages.end(), {ofItems, series});
    std::ranges::move(split, std::back_inserter(stages));
  } else {
    // Only the last filter's time range moves with the present, so no earlier one may end it.
    for (Stage& stage : stages) {
      if (auto* const filter = std::get_if<FilterStage>(&stage); filter != nullptr && query.movesWithPresent)
        filter->until.reset();
    }
    if (query.movesWithPresent)
      std::tie(ofItems.since, ofItems.until, ofItems.earlier) = std::tie(all.since, all.until, all.earlier);
    afterSeries.front() = ofItems;
    std::ranges::move(afterSeries, std::back_inserter(stages));
  }
  if (auto* const project = std::get_if<ProjectStage>(&stages.back()); project != nullptr && stages.size() > 2)
    checkProject(*project, !query.arrays.empty());
  stages.insert(stages.end(), plan.stages.begin() + std::ssize(plan.recordStages()), plan.stages.end());
  plan.stages = std::move(stages);
}

}  // namespace logmill

#include "query/planner.h"

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "store/stored_plan.h"
#include "usage_error.h"

namespace logmill {
namespace {

std::string keyNumbers(const std::vector<std::size_t>& keys) {
  std::string text;
  for (const std::size_t key : keys) text += concat(text.empty() ? "" : ",", key);
  return text;
}

// Names the stages. A window or a pivot also shows the keys of its partitions, and a window shows if it has totals.
std::string outlineOf(Stages stages) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"Filter", "Unnest", "Series", "Project", "Aggregate", "Session", "Cluster",
                                       "Score", "Fill", "Window", "Pivot", "Sort"});
  static_assert(kNames.size() == std::variant_size_v<Stage>);
  std::vector<std::string> names;
  for (const Stage& stage : stages) {
    std::string& name = names.emplace_back(kNames.at(stage.index()));
    if (const auto* const window = std::get_if<WindowStage>(&stage))
      name += concat(window->partitions.totals ? "Totals(" : "(", keyNumbers(window->partitions.keys), ")");
    if (const auto* const pivot = std::get_if<PivotStage>(&stage))
      name += concat("(", keyNumbers(pivot->partitions.keys), "/", pivot->key, ")");
  }
  return join(names, " ");
}

std::string titlesOfSchema(const ResultSchema& schema) {
  std::vector<std::string> titles;
  titles.reserve(schema.keys.size() + schema.values.size());
  for (const KeyColumn& key : schema.keys) titles.push_back(key.title);
  for (const ValueColumn& value : schema.values) titles.push_back(value.title);
  return join(titles, " ");
}

// Only a query on visits reads these two defaults.
Preset presetWithVisitor() { return {.defaults = {.visitor = "ip", .page = "path"}}; }

Plan planOfSpec(const QuerySpec& spec) { return planQuery(parseQuery(spec), presetWithVisitor()).plan; }

std::string storedBytesOf(const QuerySpec& spec) {
  return StoredPlan::of(planOfSpec(spec), parseQuery(spec), presetWithVisitor()).encode();
}

struct PlanExample {
  QuerySpec spec;
  std::string_view records;
  std::string_view groups;
  std::string_view rows;
  std::string_view titles;
};

std::vector<PlanExample> planExamples() {
  using enum Operation;
  constexpr std::string_view kPlain = "Filter Aggregate";
  constexpr std::string_view kUnnested = "Filter Unnest Aggregate";
  return {
      {{}, kPlain, "", "Sort", "count"},
      {{.by = "a,b", .agg = "sum(n) as total", .where = {"n>1"}, .top = 3}, kPlain, "", "Sort", "a b total"},
      {{.operation = kCountWords}, kUnnested, "", "Sort", "word count"},
      {{.operation = kCountPatterns}, kPlain, "Cluster", "Sort", "pattern count"},
      {{.operation = kExplain, .when = {"n>1"}},
       kUnnested,
       "Cluster",
       "Score Sort",
       "field value matching matching_pct others others_pct"},
      {{.operation = kCountVisits, .by = "entry", .agg = "count,share(count) as part", .gap = "10m"},
       kPlain,
       "Session Filter Aggregate",
       "WindowTotals() Sort",
       "entry count part"},
      {{.every = "1h", .tz = "UTC"}, kPlain, "", "Fill Sort", "time count"},
      {{.by = "a", .every = "1h", .tz = "UTC"}, kPlain, "", "Sort", "time a count"},
      {{.by = "a", .agg = "share(count) as part"}, kPlain, "", "WindowTotals() Sort", "a part"},
      {{.by = "a", .having = {"share(count)>5"}}, kPlain, "", "WindowTotals() Sort", "a count"},
      {{.by = "a", .agg = "share(count) as part", .every = "1h", .tz = "UTC"},
       kPlain,
       "",
       "WindowTotals(0) Sort",
       "time a part"},
      {{.agg = "running(count) as sofar", .every = "1h", .tz = "UTC"}, kPlain, "", "Fill Window() Sort", "time sofar"},
      {{.by = "a,b", .agg = "change(count) as rise", .every = "1h", .tz = "UTC"},
       kPlain,
       "",
       "Window(1,2) Sort",
       "time a b rise"},
      {{.each = {"a", "a.b"}}, "Filter Unnest Filter Unnest Filter Aggregate", "", "Sort", "count"},
      {{.each = {"a"}, .by = "nth over a as n"}, "Filter Unnest Filter Series Filter Aggregate", "", "Sort", "n count"},
      {{.set = {"unused=nth over a"}}, kPlain, "", "Sort", "count"},
      {{.by = "a", .pivot = "b"}, kPlain, "", "Pivot(0/1) Sort", "a b count"},
      {{.by = "a", .per = "b", .top = 2}, kPlain, "", "WindowTotals(0) Sort", "b a count"},
      {{.by = "a", .per = "b", .sort = "a"}, kPlain, "", "Sort", "b a count"},
      {{.by = "a", .per = "b", .pivot = "c"}, kPlain, "", "Pivot(0,1/2) WindowTotals(0) Sort", "b a c count"},
  };
}

TEST_CASE("a series carries only what the later stages use, and each test runs as early as it can") {
  const QuerySpec spec{.set = {"unused=lower(d)"},
                       .by = "lower(a)",
                       .agg = "sum(b*2 + prev(c) over k)",
                       .where = {"e=1 and nth over k > 1"}};
  const Plan plan = planQuery(parseQuery(spec), {}).plan;
  std::vector<std::string> carried;
  for (const CarriedValue& value : plan.find<SeriesStage>()->carried) carried.push_back(value.expression.canonical);
  CHECK(join(carried, " ") == "lower(`a`) *(`b`,2) `c`");
  CHECK(std::get<FilterStage>(plan.seriesStages().front()).where.at(0).baseName() == "e");
  CHECK(std::get<FilterStage>(plan.consumingStages().front()).where.size() == 1);
}

TEST_CASE("each kind of query compiles to its stages") {
  for (const PlanExample& example : planExamples()) {
    CAPTURE(example.titles, example.rows);
    const Plan plan = planOfSpec(example.spec);
    CHECK(outlineOf(plan.recordStages()) == example.records);
    CHECK(outlineOf(plan.groupStages()) == example.groups);
    CHECK(outlineOf(plan.rowStages()) == example.rows);
    CHECK(titlesOfSchema(plan.schema()) == example.titles);
  }
}

TEST_CASE("a command that prints records only filters and projects") {
  const Plan plan = planOfSpec({.operation = Operation::kPrintRecords, .fields = "a,b", .where = {"n>1"}, .top = 5});
  REQUIRE(outlineOf(plan.stages) == "Filter Project");
  CHECK(plan.find<FilterStage>()->where.size() == 1);
  CHECK(plan.find<ProjectStage>()->columns.size() == 2);
  CHECK(plan.find<ProjectStage>()->top == 5U);
}

TEST_CASE("a preset's conditions choose page views, and the user's choose visits") {
  Preset preset = presetWithVisitor();
  preset.defaults.where = {"status=200", "method=GET"};
  const Plan plan = planQuery(parseQuery({.operation = Operation::kCountVisits, .where = {"entry=/"}}), preset).plan;
  CHECK(findStage<FilterStage>(plan.recordStages())->where.size() == 2);
  CHECK(findStage<FilterStage>(plan.groupStages())->where.size() == 1);
}

TEST_CASE("options for rows that do not fit together are refused") {
  const auto refusal = [](const QuerySpec& spec) { return usageErrorOf([&] { planOfSpec(spec); }); };
  CHECK_THAT(refusal({.agg = "count,sum(n)", .pivot = "a"}), Catch::Contains("--pivot allows one aggregate"));
  CHECK_THAT(refusal({.per = "a", .pivot = "a"}), Catch::Contains("name the same key"));
  CHECK_THAT(refusal({.by = "a", .topGroups = 1}), Catch::Contains("--top-groups needs groups"));
}

TEST_CASE("a stored plan gives the same stages again") {
  for (const PlanExample& example : planExamples()) {
    CAPTURE(example.titles, example.rows);
    const std::string bytes = storedBytesOf(example.spec);
    const StoredPlan stored = StoredPlan::decode(ByteReader(bytes));
    CHECK(stored.encode() == bytes);
    CHECK(stored.sortOptions.top == example.spec.top);
    CHECK(stored.sortOptions.where.empty());

    const Plan plan = stored.planGroups();
    CHECK(outlineOf(plan.recordStages()) == "Aggregate");
    CHECK(outlineOf(plan.groupStages()) == example.groups);
    CHECK(titlesOfSchema(plan.schema()) == example.titles);
    CHECK((plan.storedSchema().specs() == planOfSpec(example.spec).storedSchema().specs()));
    ParseContext context;
    CHECK(outlineOf(planRows(plan.schema(), stored.sortOptions, stored.scores, context)) == example.rows);
  }
}

TEST_CASE("a stored plan keeps its identity, and the gap and steps of its visits") {
  const QuerySpec spec{.operation = Operation::kCountVisits, .by = "step", .gap = "7m", .steps = {"path=/", "path=/a"}};
  StoredPlan before = StoredPlan::of(planOfSpec(spec), parseQuery(spec), presetWithVisitor());
  before.identity = "the query";
  before.variant = 2;
  const std::string bytes = before.encode();
  const StoredPlan after = StoredPlan::decode(ByteReader(bytes));
  CHECK(after.identity == "the query");
  CHECK(after.variant == 2);
  const Plan plan = after.planGroups();
  CHECK(plan.find<SessionStage>()->gap == 7 * 60 * kMicrosPerSecond);
  CHECK(plan.find<SessionStage>()->funnelSteps == 2);
}

TEST_CASE("a stored plan whose stages do not fit its schema is refused") {
  const auto storedOf = [](const QuerySpec& spec) { return StoredPlan::decode(ByteReader(storedBytesOf(spec))); };
  const auto readBack = [](const StoredPlan& plan) {
    return StoredPlan::decode(ByteReader(plan.encode())).planGroups();
  };
  StoredPlan withoutValues = storedOf({});
  withoutValues.schema.values.clear();
  CHECK_THROWS_AS(readBack(withoutValues), DamagedBytes);

  for (const QuerySpec& spec : {QuerySpec{.by = "a,b", .agg = "count,sum(n),max(n)"},
                                QuerySpec{.operation = Operation::kExplain, .when = {"n>1"}}}) {
    StoredPlan plan = storedOf(spec);
    CHECK_NOTHROW(readBack(plan));
    plan.scores = !plan.scores;
    CHECK_THROWS_AS(readBack(plan), DamagedBytes);
  }
}

// Each new name is as long as the old one, so that nothing else in the bytes is wrong.
TEST_CASE("a stored plan refuses an unknown stage, and an option that its stage does not store") {
  const auto renamed = [](const QuerySpec& spec, std::string_view from, std::string_view to) {
    std::string bytes = storedBytesOf(spec);
    REQUIRE(contains(bytes, from));
    bytes.replace(bytes.find(from), from.size(), to);
    return StoredPlan::decode(ByteReader(bytes));
  };
  CHECK_THROWS_AS(renamed({}, "sort", "skew"), DamagedBytes);

  CHECK(renamed({.top = 3}, "top", "per").sortOptions.per == "3");
  CHECK_THROWS_AS(renamed({.top = 3}, "top", "agg"), DamagedBytes);
  CHECK_THROWS_AS(renamed({.top = 3}, "top", "zzz"), DamagedBytes);

  const QuerySpec visits{.operation = Operation::kCountVisits, .gap = "7m"};
  CHECK(renamed(visits, "gap", "per").session.value().options.per == "7m");
  CHECK_THROWS_AS(renamed(visits, "gap", "top"), DamagedBytes);
}

}  // namespace
}  // namespace logmill

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "exec/filter.h"
#include "exec/record_binder.h"
#include "exec/unnest.h"
#include "folder.h"
#include "format/formats.h"
#include "plan/group_key.h"
#include "query/planner.h"

namespace logmill {
namespace {

// A query that is bound to one batch of logfmt lines. Bind everything before calling `load`.
struct BoundQuery {
  explicit BoundQuery(const QuerySpec& spec) : plan(planQuery(parseQuery(spec), {}).plan) {}

  Node& key(std::size_t number) { return binder.bind(plan.find<AggregateStage>()->keys.at(number)); }

  // The lines lie next to each other in memory, as they do in a file.
  void load(const std::vector<std::string>& lines) {
    if (batch.size == 0) binder.start();
    const char* next = texts.copy(join(lines, "\n")).data();
    for (batch.size = 0; batch.size < lines.size(); ++batch.size) {
      batch.lines[batch.size] = {next, lines[batch.size].size()};
      next += lines[batch.size].size() + 1;
    }
    batch.reset(batch.size);
    binder.parse(RecordBinder::Sharing::kOneQuery);
  }

  // Prints the node's value for each row in play, and drops the rows in which it is bad.
  std::string values(Node& node) {
    const Column& column = valuesOrDrop(node, batch);
    std::vector<std::string> cells;
    std::string room;
    for (const Row row : batch.rows) {
      const Tag tag = column.tags[row];
      cells.emplace_back(isBad(tag) ? "bad" : (tag == Tag::kMissing ? "none" : textOf(column.at(row), Zone(), room)));
    }
    return join(cells, " ");
  }

  [[nodiscard]] std::string verdicts() const {
    std::vector<std::string> names(batch.size);
    for (Row row = 0; row < batch.size; ++row) names[row] = kVerdictNames[indexOf(batch.verdicts[row])];
    return join(names, " ");
  }

  Plan plan;
  Schema schema = schemaOf({.format = "logfmt"});
  Arena texts;
  Batch batch;
  RecordBinder binder{schema, plan.scan, batch};
};

TEST_CASE("a cast keeps a missing value, and a value that it cannot read drops the record") {
  BoundQuery query({.by = "n,t,s", .inputTz = "UTC"});
  Node& number = query.binder.asNumber(query.key(0));
  Node& numberAsText = query.binder.asText(number);
  Node& time = query.binder.asTime(query.key(1));
  Node& text = query.binder.asUtf8(query.key(2));
  query.load({"n=007 t=2024-03-01T12:00:00+02:00 s=é", "n=1.50 t=soon", "n=- s=\xff", "n=many t=soon s=x"});

  CHECK(query.values(query.key(0)) == "007 1.50 none many");
  CHECK(query.verdicts() == "used used used used");
  CHECK(query.values(text) == "é none bad x");
  CHECK(query.verdicts() == "used used bad_text used");
  CHECK(query.values(time) == "2024-03-01T10:00:00+00:00 bad none bad");
  CHECK(query.verdicts() == "used bad_time bad_text bad_time");
  CHECK(query.values(number) == "7 1.5 none bad");
  CHECK(query.values(numberAsText) == "7 1.5 none bad");
  CHECK(query.verdicts() == "used bad_time bad_text bad_number");
  CHECK_THAT(query.binder.causeOf(3, Verdict::kBadNumber), Catch::Contains("many"));
}

TEST_CASE("arithmetic hands on missing and bad values, and a choice reads only what it chooses") {
  BoundQuery query({.by = "a*b,if(a>1,a,b)"});
  Node& product = query.key(0);
  Node& choice = query.binder.asNumber(query.key(1));
  query.load({"a=2 b=3.5", "a=2", "a=3 b=x", "a=1 b=x"});
  CHECK(query.values(choice) == "2 2 3 bad");
  CHECK(query.verdicts() == "used used used bad_number");
  CHECK(query.values(product) == "7 none bad bad");
  CHECK(query.verdicts() == "used used bad_number bad_number");
}

TEST_CASE("an expression that is used twice is one node, whose values follow the batch") {
  BoundQuery query({.set = {"twice=n*2"}, .by = "n*2,(n * 2) as again,twice,n*3,n"});
  Node& doubled = query.key(0);
  CHECK(&query.key(1) == &doubled);
  CHECK(&query.key(2) == &doubled);
  CHECK(&query.key(3) != &doubled);
  CHECK(&query.binder.asNumber(query.key(4)) == &query.binder.asNumber(query.key(4)));
  query.load({"n=1", "n=2"});
  CHECK(query.values(doubled) == "2 4");
  query.load({"n=5"});
  CHECK(query.values(doubled) == "10");
}

TEST_CASE("a filter tests required fields, the time range, and then each condition") {
  BoundQuery query({.where = {"a=1 and b=1", "c=1"},
                    .since = "2024-03-01T10:00Z",
                    .until = "2024-03-01T11:00Z",
                    .require = "user",
                    .timeField = "t"});
  Filter filter(*query.plan.find<FilterStage>(), query.binder);
  const std::string start = "user=u t=2024-03-01T10:00:00Z ";
  query.load({"user=- t=2024-03-01T09:00:00Z a=0", "user=u t=2024-03-01T09:59:59Z a=0",
              "user=u t=2024-03-01T11:00:00Z a=1 b=1 c=1", start + "a=0 b=0 c=0", start + "a=1 b=0 c=0",
              start + "a=1 b=1 c=0", start + "a=1 b=1 c=1", "user=u a=1 b=1 c=1"});
  filter.apply(query.batch);
  CHECK(query.verdicts() == "blank_field filtered filtered filtered filtered filtered used bad_time");
  const auto& counts = query.batch.filteredByStep;
  CHECK(std::vector<int>(counts.begin(), counts.begin() + 7) == std::vector{0, 0, 2, 1, 1, 1, 0});
  CHECK(query.batch.dropSteps[0] == 1);
  CHECK(query.batch.dropSteps[7] == 2);
}

TEST_CASE("a record that cannot be tested is dropped, unless the rest of the filter settles it") {
  const auto verdictsUnder = [](std::vector<std::string> conditions) {
    BoundQuery query({.where = std::move(conditions)});
    Filter filter(*query.plan.find<FilterStage>(), query.binder);
    query.load({"n=x k=yes", "n=x k=no", "k=yes", "n=9 k=yes"});
    filter.apply(query.batch);
    return query.verdicts();
  };
  CHECK(verdictsUnder({"n>5"}) == "bad_number bad_number filtered used");
  CHECK(verdictsUnder({"n>5", "k=yes"}) == "bad_number filtered filtered used");
  CHECK(verdictsUnder({"k=yes", "n>5"}) == "bad_number filtered filtered used");
  CHECK(verdictsUnder({"n>5 or k=yes"}) == "used bad_number used used");
}

TEST_CASE("a field that is required of kept records does not drop a filtered one") {
  BoundQuery query({.where = {"k=yes"}, .require = "user"});
  FilterStage stage = *query.plan.find<FilterStage>();
  std::swap(stage.required, stage.requiredOfKept);
  Filter filter(stage, query.binder);
  query.load({"k=no", "k=yes", "k=yes user=u"});
  filter.apply(query.batch);
  CHECK(query.verdicts() == "filtered blank_field used");
}

// Gives each item after the number of its row, if the owners are needed.
std::vector<std::string> unnestedItems(const QuerySpec& spec, const std::vector<std::string>& lines,
                                       bool needsOwners = true) {
  BoundQuery query(spec);
  Filter filter(*query.plan.find<FilterStage>(), query.binder);
  const auto unnester = bindUnnest(*query.plan.find<UnnestStage>(), query.binder, needsOwners);
  query.load(lines);
  filter.apply(query.batch);
  unnester->evaluate(query.batch);
  query.batch.keepUsed();
  std::vector<std::string> found;
  unnester->forEach(query.batch.rows, query.batch.scratch, [&](Rows owners, const Texts& items) {
    for (std::size_t i = 0; i < owners.size(); ++i) {
      std::array<std::string_view, 2> parts;
      if (!spec.when.empty()) splitKey(items[i], parts);
      const std::string item = spec.when.empty() ? std::string(items[i]) : concat(parts[0], "=", parts[1]);
      found.push_back(needsOwners ? concat(owners[i], ":", item) : item);
    }
  });
  return found;
}

TEST_CASE("each word comes with the record that owns it") {
  QuerySpec spec{.operation = Operation::kCountWords, .field = "msg"};
  const std::vector<std::string> lines = {"msg=\"The  cat, the Hat\"", "n=1", "msg=\xff", "msg=\"É-mail 日本\""};
  CHECK(join(unnestedItems(spec, lines), " ") == "0:The 0:cat, 0:the 0:Hat 2:\xff 3:É-mail 3:日本");
  spec.lower = spec.words = true;
  CHECK(join(unnestedItems(spec, lines), " ") == "0:the 0:cat 0:the 0:hat 3:é 3:mail 3:日 3:本");

  const Folder folder;
  folder.append("stopwords", "THE\nmail\n");
  spec.stopwords = folder / "stopwords";
  CHECK(join(unnestedItems(spec, lines), " ") == "0:cat 0:hat 3:é 3:日 3:本");
}

TEST_CASE("a record may have more words than a batch has rows") {
  const std::vector<std::string> words(2 * kBatchRows + 1, "w");
  std::vector<std::string> expected(words.size(), "0:w");
  expected.emplace_back("1:last");
  CHECK(unnestedItems({.operation = Operation::kCountWords, .field = "msg"},
                      {concat("msg=\"", join(words, " "), "\""), "msg=last"}) == expected);
}

TEST_CASE("words that need no owners still leave out a filtered line") {
  const QuerySpec spec{.operation = Operation::kCountWords, .where = {"a!=3"}, .field = "_line"};
  CHECK(join(unnestedItems(spec, {"a=1 b=1", "a=2", "a=3", "a=4"}, false), " ") == "a=1 b=1 a=2 a=4");
}

TEST_CASE("a record gives an item for the totals, and one for each field that it has") {
  const QuerySpec spec{.operation = Operation::kExplain, .by = "host,user", .when = {"n>1"}};
  CHECK(join(unnestedItems(spec, {"host=a user=u n=1", "host=- user=v", "n=2"}), " ") ==
        "0:= 1:= 2:= 0:host=a 0:user=u 1:user=v");
}

}  // namespace
}  // namespace logmill

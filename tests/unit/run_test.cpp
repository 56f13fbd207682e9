#include "engine/run.h"

#include <absl/time/clock.h>

#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "engine/aggregate_consumer.h"
#include "folder.h"
#include "query/planner.h"
#include "random.h"
#include "result/executor.h"

namespace logmill {
namespace {

using Strings = std::vector<std::string>;

// Makes up tables, and computes what the test's query gives over all of them so far.
class Sales {
 public:
  std::string table(std::size_t rows, bool isUserFirst) {
    std::string text = isUserFirst ? "user,n\n" : "n,user\n";
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string user = concat("u", random_.below(rows / 4));
      const std::size_t amount = random_.below(10);
      text += isUserFirst ? concat(user, ",", amount, "\n") : concat(amount, ",", user, "\n");
      if (amount > 0) amounts_[user].insert(amount);
      ++(amount > 0 ? used : filtered);
    }
    return text;
  }

  [[nodiscard]] Strings result() const {
    Strings rows;
    for (const auto& [user, amounts] : amounts_) {
      const std::size_t sum = std::accumulate(amounts.begin(), amounts.end(), std::size_t{0});
      const std::size_t distinct = std::set(amounts.begin(), amounts.end()).size();
      rows.push_back(concat(user, " ", amounts.size(), " ", sum, " ", distinct, " ", *amounts.rbegin()));
    }
    return rows;
  }

  std::uint64_t used = 0;
  std::uint64_t filtered = 0;

 private:
  Random random_;
  std::map<std::string, std::multiset<std::size_t>> amounts_;
};

struct RowCollector final : RowWriter {
  void begin(const ResultHeader& /*header*/) override {}
  void row(std::span<const Value> cells) override {
    Strings texts;
    std::string room;
    for (const Value& cell : cells) texts.emplace_back(textOf(cell, Zone(), room));
    rows.push_back(join(texts, " "));
  }

  Strings rows;
};

Strings finished(Aggregation& aggregation, const Plan& plan) {
  RowCollector collector;
  ResultStats outcome;
  finishResult(plan, aggregation, collector, outcome);
  return collector.rows;
}

TEST_CASE("a run gives a snapshot of what it has read, and then reads on") {
  const auto threads = GENERATE(as<std::size_t>(), 1, 3);
  const auto memory = GENERATE(as<std::size_t>(), 0, 64 * kMiB);
  CAPTURE(threads, memory);
  QuerySpec text{.by = "user", .agg = "count,sum(n),distinct(n),p100(n)", .where = {"n>0"}, .tz = "UTC"};
  text.sort = "user";
  const Plan plan = planQuery(parseQuery(text), {}).plan;
  const Folder folder;
  AggregateConsumer grouping(plan, {threads, memory, folder.path()});
  Run run({plan.scan, {&grouping}}, threads);
  const auto read = [&](std::string_view name, std::string_view table) {
    folder.append(name, table);
    InputOptions options;
    options.reader.chunkBytes = 8 * kKiB;
    ChunkQueue chunks({{listInputs({folder / name}).files[0]}}, options);
    run.read(chunks);
  };

  Sales sales;
  read("first", sales.table(20'000, true));
  const Strings ofFirst = sales.result();
  CHECK((finished(*grouping.snapshot(), plan) == ofFirst));
  CHECK(run.account().counters[Verdict::kUsed] == sales.used);
  const std::unique_ptr<Aggregation> finishedLater = grouping.snapshot();

  read("second", sales.table(30'000, false));
  CHECK((finished(*finishedLater, plan) == ofFirst));
  CHECK((finished(*grouping.take(), plan) == sales.result()));
  const Counters& counters = run.account().counters;
  CHECK(counters.files == 2);
  CHECK(counters[Verdict::kUsed] == sales.used);
  CHECK(counters[Verdict::kFiltered] == sales.filtered);
  CHECK(counters[Verdict::kSkipped] == 2);
}

// A grouping of events, each a time and a user.
class Events {
 public:
  Events(const QuerySpec& text, AggregateConsumer::TimeRange window)
      : plan_(planQuery(parseQuery(text), {}).plan),
        grouping_(plan_, {1, 64 * kMiB, folder_.path()}, window),
        run_({plan_.scan, {&grouping_}}, 1) {}

  AggregateConsumer& grouping() { return grouping_; }

  void read(std::initializer_list<std::pair<std::int64_t, std::string_view>> secondsAndUsers) {
    const std::string name = concat(++files_);
    for (const auto& [second, user] : secondsAndUsers)
      folder_.append(name, concat("time=", second, " user=", user, "\n"));
    InputOptions options;
    options.format.format = "logfmt";
    ChunkQueue chunks({{listInputs({folder_ / name}).files[0]}}, options);
    run_.read(chunks);
  }

  Strings rows() { return finished(*grouping_.snapshot(), plan_); }

 private:
  Folder folder_;
  std::size_t files_ = 0;
  Plan plan_;
  AggregateConsumer grouping_;
  Run run_;
};

constexpr std::int64_t kTen = 1'709'287'200;  // 2024-03-01T10:00:00Z

Instant at(std::int64_t second) { return second * kMicrosPerSecond; }

TEST_CASE("a sliding window loses its oldest seconds from every aggregate") {
  Events events({.agg = "count,distinct(user)", .since = "2024-03-01T10:00Z"}, AggregateConsumer::TimeRange::kSliding);
  events.read({{kTen - 1, "early"}, {kTen, "ann"}, {kTen + 1, "bob"}, {kTen + 2, "bob"}});
  CHECK(events.rows() == Strings{"3 2"});
  events.grouping().slideTo({at(kTen + 1)});
  CHECK(events.rows() == Strings{"2 1"});
  events.read({{kTen, "late"}, {kTen + 3, "cy"}});
  CHECK(events.rows() == Strings{"3 2"});
  events.grouping().slideTo({at(kTen + 4)});
  CHECK(events.rows() == Strings{"0 0"});
}

TEST_CASE("a sliding window cuts a bucket at its edge") {
  Events events({.by = "user", .since = "2024-03-01T10:00Z", .every = "1m", .tz = "UTC"},
                AggregateConsumer::TimeRange::kSliding);
  events.read({{kTen, "ann"}, {kTen + 10, "bob"}, {kTen + 20, "bob"}, {kTen + 60, "bob"}});
  events.grouping().slideTo({at(kTen + 15)});
  CHECK(events.rows() == Strings{"2024-03-01T10:00:00+00:00 bob 1", "2024-03-01T10:01:00+00:00 bob 1"});
}

TEST_CASE("a record past a moving end is counted once the window reaches it") {
  Events events({.by = "user", .until = "2024-03-01T10:00Z"}, AggregateConsumer::TimeRange::kSliding);
  events.grouping().slideTo({.until = at(kTen), .untilMoves = true});
  events.read({{kTen - 1, "ann"}, {kTen, "bob"}});
  CHECK(events.rows() == Strings{"ann 1"});
  events.grouping().slideTo({.until = at(kTen + 1), .untilMoves = true});
  CHECK(events.rows() == Strings{"ann 1", "bob 1"});
}

// Moving the window back shows what is still held.
TEST_CASE("what a window has left well behind is forgotten") {
  const std::int64_t now = absl::ToUnixSeconds(absl::Now());
  Events events({.by = "user", .since = "2h"}, AggregateConsumer::TimeRange::kSliding);
  events.grouping().slideTo({at(now - 7200)});
  events.read({{now - 5000, "ann"}, {now - 3600, "bob"}});
  CHECK(events.rows() == Strings{"ann 1", "bob 1"});
  events.grouping().slideTo({at(now - 3600)});
  events.grouping().slideTo({at(now - 7200)});
  CHECK(events.rows() == Strings{"bob 1"});
}

TEST_CASE("only a record before the first open bucket is late") {
  Events events({.every = "1m", .tz = "UTC"}, AggregateConsumer::TimeRange::kFixed);
  events.read({{kTen, "ann"}, {kTen + 60, "bob"}});
  events.grouping().closeBefore(at(kTen + 60));
  events.read({{kTen + 59, "late"}, {kTen + 60, "cy"}});
  CHECK(events.grouping().lateRecords() == 1);
  events.grouping().forgetBefore(at(kTen + 60));
  CHECK(events.rows() == Strings{"2024-03-01T10:01:00+00:00 2"});
}

}  // namespace
}  // namespace logmill

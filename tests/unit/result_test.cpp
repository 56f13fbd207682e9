#include <catch2/catch.hpp>
#include <map>
#include <set>
#include <thread>

#include "base/parallel.h"
#include "engine/aggregate_consumer.h"
#include "engine/run.h"
#include "folder.h"
#include "query/planner.h"
#include "random.h"
#include "result/executor.h"
#include "result/partitioned_sorter.h"

namespace logmill {
namespace {

TEST_CASE("a partitioned sort gives each partition whole, in order and on one thread") {
  const auto threads = GENERATE(as<std::size_t>(), 1, 3, 32);
  const auto memory = GENERATE(as<std::size_t>(), 0, 64 * kMiB);
  const auto partitions = GENERATE(as<std::size_t>(), 1, 50);
  CAPTURE(threads, memory, partitions);
  using SortedPairs = std::vector<std::pair<std::string, std::string>>;
  constexpr std::size_t kBatches = 40;
  constexpr std::size_t kRowsOfBatch = 100;
  Random random;
  SortedPairs records;
  std::map<char, SortedPairs> expected;
  while (records.size() < kBatches * kRowsOfBatch) {
    const auto partition = static_cast<char>('A' + random.below(partitions));
    records.emplace_back(partition + random.text(12, "abcdefgh"), concat(records.size()));
    expected[partition].push_back(records.back());
  }
  for (auto& [partition, its] : expected) std::ranges::sort(its);

  const Folder folder;
  PartitionedSorter sorter({threads, memory, folder.path()}, /*isOnePartition=*/partitions == 1);
  forEachInParallel(threads, kBatches, [&](std::size_t thread, std::size_t batch) {
    sorter.add(thread, kRowsOfBatch, [&](Row row, std::string& key, std::string& payload) {
      const auto& record = records[batch * kRowsOfBatch + row];
      key += record.first;
      payload += record.second;
      return static_cast<std::uint64_t>(record.first[0]) << 32;
    });
  });

  std::mutex mutex;
  std::map<char, SortedPairs> found;
  std::map<char, std::set<std::thread::id>> readers;
  std::set<std::size_t> shards;
  std::size_t runs = 0;
  sorter.drain([&](std::size_t /*thread*/, std::size_t number, Sorter& shard) {
    char current = 0;
    shard.drain([&](std::string_view key, std::string_view payload) {
      const std::lock_guard lock(mutex);
      runs += std::exchange(current, key[0]) != key[0] ? 1 : 0;
      found[current].emplace_back(key, payload);
      readers[current].insert(std::this_thread::get_id());
      shards.insert(number);
      return true;
    });
  });
  CHECK((found == expected));
  CHECK(runs == partitions);
  CHECK((shards.size() > 1) == (partitions > 1));
  // All threads sort a single partition together, so any of them may give its records.
  CHECK((partitions == 1 || std::ranges::all_of(readers, [](const auto& each) { return each.second.size() == 1; })));
}

// Makes up a table, and computes results over it in the plainest way. Each query groups the sum of `n`.
class ResultOracle {
 public:
  using Lines = std::vector<std::string>;

  // There are enough groups for a partitioned sort to use several threads. Many are empty, tied or have a sum of 0.
  ResultOracle() {
    Random random;
    for (int record = 0; record < 3000; ++record) {
      const std::size_t minute = random.below(kMinutes);
      const std::string host = concat("h", random.below(300));
      const auto amount = static_cast<std::int64_t>(random.below(10));
      table += concat(timeOf(minute), ",", host, ",m", minute, ",", amount, "\n");
      byMinute_[minute][host] += amount;
      byHost_[host][concat("m", minute)] += amount;
    }
  }

  [[nodiscard]] Lines shares() const {
    Lines lines;
    for (const auto& [minute, hosts] : byMinute_) {
      for (const auto& [host, sum] : ranked(hosts))
        lines.push_back(concat(timeOf(minute), " ", host, " ", sum, " ", percent(sum, totalOf(hosts))));
    }
    return lines;
  }

  [[nodiscard]] Lines series() const {
    Lines lines;
    Sums running;
    Sums before;
    for (const auto& [minute, hosts] : byMinute_) {
      for (const auto& [host, sum] : ranked(hosts)) {
        running[host] += sum;
        const std::int64_t last = before[host];
        lines.push_back(
            concat(timeOf(minute), " ", host, " ", sum, " ", running[host], " ", percent(sum - last, last)));
      }
      before = hosts;
    }
    return lines;
  }

  [[nodiscard]] Lines pivot() const {
    Lines lines;
    for (const auto& [host, total] : rankedHosts()) {
      std::string& line = lines.emplace_back(host);
      Sums cells = byHost_.at(host);
      for (std::size_t minute = 0; minute < kMinutes; ++minute) line += concat(" ", cells[concat("m", minute)]);
    }
    return lines;
  }

  [[nodiscard]] Lines topOfEachHost(std::size_t top) const {
    Lines lines;
    for (const auto& [host, total] : rankedHosts()) {
      Ranking slots = ranked(byHost_.at(host));
      slots.resize(std::min(top, slots.size()));
      for (const auto& [slot, sum] : slots)
        lines.push_back(concat(host, " ", slot, " ", sum, " ", percent(sum, total)));
    }
    return lines;
  }

  std::string table = "time,host,slot,n\n";

 private:
  using Sums = std::map<std::string, std::int64_t>;
  using Ranking = std::vector<std::pair<std::string, std::int64_t>>;

  static constexpr std::size_t kMinutes = 8;

  static std::string timeOf(std::size_t minute) { return concat("2024-03-01T10:0", minute, ":00+00:00"); }

  // A percentage has six places, and rounds half away from zero.
  static std::string percent(std::int64_t part, std::int64_t whole) {
    if (whole == 0) return "-";
    const std::int64_t millionths = (200'000'000 * part + (part < 0 ? -whole : whole)) / (2 * whole);
    return decimalText(wholeDecimal(millionths) / 1'000'000);
  }

  static std::int64_t totalOf(const Sums& sums) {
    std::int64_t total = 0;
    for (const auto& [key, sum] : sums) total += sum;
    return total;
  }

  // The largest sum comes first, and ties go by key.
  static Ranking ranked(const Sums& sums) {
    Ranking ranking(sums.begin(), sums.end());
    std::ranges::stable_sort(ranking, std::greater(), &Ranking::value_type::second);
    return ranking;
  }

  [[nodiscard]] Ranking rankedHosts() const {
    Sums totals;
    for (const auto& [host, slots] : byHost_) totals[host] = totalOf(slots);
    return ranked(totals);
  }

  std::map<std::size_t, Sums> byMinute_;
  std::map<std::string, Sums> byHost_;
};

struct ResultLines final : RowWriter {
  void begin(const ResultHeader& /*header*/) override {}
  void row(std::span<const Value> cells) override {
    std::vector<std::string> texts;
    std::string room;
    for (const Value& cell : cells) texts.emplace_back(cell.tag == Tag::kMissing ? "-" : textOf(cell, Zone(), room));
    lines.push_back(join(texts, " "));
  }

  std::vector<std::string> lines;
};

// With memory a window looks its totals up in a table, and with none it sorts them among the rows.
TEST_CASE("windows and pivots agree with a plain oracle, whatever the threads and memory") {
  const auto threads = GENERATE(as<std::size_t>(), 1, 3, 32);
  const auto memory = GENERATE(as<std::size_t>(), 0, 256 * kMiB);
  const ResultOracle oracle;
  const Folder folder;
  folder.append("table.csv", oracle.table);
  const auto check = [&](QuerySpec spec, const std::vector<std::string>& expected) {
    CAPTURE(threads, memory, spec.agg, spec.per, spec.pivot);
    spec.tz = "UTC";
    const Plan plan = planQuery(parseQuery(spec), {}).plan;
    AggregateConsumer grouping(plan, {threads, memory, folder.path()});
    InputOptions options;
    options.reader.chunkBytes = 8 * kKiB;
    ChunkQueue chunks({{listInputs({folder / "table.csv"}).files[0]}}, options);
    Run({plan.scan, {&grouping}}, threads).read(chunks);
    ResultLines result;
    ResultStats stats;
    finishResult(plan, *grouping.take(), result, stats);

    REQUIRE(result.lines.size() == expected.size());
    const auto [found, wanted] = std::ranges::mismatch(result.lines, expected);
    if (wanted != expected.end()) CHECK(*found == *wanted);
  };

  check({.by = "host", .agg = "sum(n),share(sum(n))", .every = "1m"}, oracle.shares());
  check({.by = "host", .agg = "sum(n),running(sum(n)),change(sum(n))", .every = "1m"}, oracle.series());
  check({.by = "host", .agg = "sum(n)", .pivot = "slot"}, oracle.pivot());
  check({.by = "slot", .agg = "sum(n),share(sum(n))", .per = "host", .top = 3}, oracle.topOfEachHost(3));
}

}  // namespace
}  // namespace logmill

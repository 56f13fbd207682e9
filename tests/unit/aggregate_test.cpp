#include <catch2/catch.hpp>
#include <filesystem>
#include <functional>
#include <map>

#include "aggregate/hash_aggregate.h"
#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/error.h"
#include "base/text/text.h"
#include "random.h"

namespace logmill {
namespace {

using namespace std::string_view_literals;
using Counts = std::map<std::string, std::uint64_t>;
using Records = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view kEdgeBytes = "\0\1a\xff"sv;

ResourceBudget budgetOf(std::size_t threads, std::size_t memory) {
  return {threads, memory, std::filesystem::temp_directory_path()};
}

// Keys that repeat, and that differ only in their size or near their end.
std::string randomKey(Random& random, std::size_t longestStem) {
  std::string key(random.below(longestStem + 1), random.oneIn(2) ? 'k' : '\0');
  return key + random.text(random.below(4), kEdgeBytes);
}

// Counts a batch of random keys in the table and in `expected`.
template <typename FindOrAdd>
void countBatch(Random& random, FindOrAdd findOrAdd, Counts& expected) {
  Arena arena;
  // A batch of short keys takes another road than one with a long key in it.
  const std::size_t longestStem = random.oneIn(2) ? 10 : 70;
  std::vector<std::string_view> keys(random.below(kBatchRows + 1));
  for (std::string_view& key : keys) key = arena.copy(randomKey(random, longestStem));
  PerRow<char*> states;
  findOrAdd(keys, states.data());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    store(states[i], load<std::uint64_t>(states[i]) + 1);
    ++expected[std::string(keys[i])];
  }
}

// A multimap, so that a group which is shown twice is noticed.
class SeenGroups {
 public:
  void add(const Groups& groups) {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < groups.size; ++i) seen_.emplace(groups.keys[i], load<std::uint64_t>(groups.states[i]));
  }

  [[nodiscard]] bool are(const Counts& expected) const {
    return std::equal(seen_.begin(), seen_.end(), expected.begin(), expected.end());
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::uint64_t> seen_;
};

template <typename... Values>
std::string sortKeyOf(const Values&... values) {
  std::string key;
  (appendSortable(key, values), ...);
  return key;
}

std::string reversed(std::string key) {
  reverseOrder(key, 0);
  return key;
}

Records drained(Sorter& sorter, std::size_t most = SIZE_MAX) {
  Records records;
  sorter.drain([&](std::string_view key, std::string_view payload) {
    records.emplace_back(key, payload);
    return records.size() < most;
  });
  return records;
}

// Equal keys have equal payloads, since their order is not promised.
Records randomRecords(std::size_t count) {
  Random random;
  Records records(count);
  for (auto& [key, payload] : records) {
    key = randomKey(random, 40);
    payload = key.size() % 8 == 0 ? "" : reversed(key);
  }
  records.emplace_back("larger than the memory", std::string(300 * kKiB, 'p'));
  return records;
}

TEST_CASE("sort keys of numbers order as the numbers do, and read back") {
  Random random;
  std::vector<Int128> values = {kLargestDecimal, -kLargestDecimal - 1};
  for (int bit = 0; bit < 127; ++bit) {
    const Int128 power = Int128{1} << bit;
    values.insert(values.end(), {power - 1, power, -power, -power - 1, random.integer(), random.integer()});
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  for (std::size_t i = 1; i < values.size(); ++i) {
    CAPTURE(decimalText(values[i]));
    const std::string key = sortKeyOf(values[i]);
    REQUIRE(sortKeyOf(values[i - 1], kLargestDecimal) < key);
    REQUIRE(reversed(sortKeyOf(values[i - 1])) > reversed(key));
    ByteReader reader(key);
    REQUIRE((readSortable(reader) == values[i] && reader.done()));
  }
}

TEST_CASE("sort keys strung together order as their parts do in turn") {
  Random random;
  const auto randomParts = [&random] {
    return std::tuple{random.text(random.below(3), kEdgeBytes), random.text(random.below(3), kEdgeBytes),
                      random.integer()};
  };
  const auto keyOf = [](const auto& parts) {
    const auto& [first, second, number] = parts;
    return sortKeyOf(std::string_view(first), std::string_view(second), number);
  };
  for (int round = 0; round < 5000; ++round) {
    const auto one = randomParts();
    const auto other = randomParts();
    REQUIRE((keyOf(one) < keyOf(other)) == (one < other));
    REQUIRE((reversed(keyOf(one)) < reversed(keyOf(other))) == (other < one));
  }
}

TEST_CASE("a group table counts as a map does, through growth and reuse") {
  Random random;
  GroupTable table(sizeof(std::uint64_t), 1);
  for (const auto empty : {&GroupTable::clear, &GroupTable::release, &GroupTable::clear}) {
    Counts expected;
    for (int batch = 0; batch < 80; ++batch)
      countBatch(random, std::bind_front(&GroupTable::findOrAdd, &table), expected);
    SeenGroups seen;
    for (std::size_t partition = 0; partition < GroupTable::kPartitions; ++partition) {
      for (std::string_view block : table.blocks(partition)) {
        while (!block.empty()) {
          Groups groups;
          table.unpack(block, groups);
          seen.add(groups);
        }
      }
    }
    CHECK(table.size() == expected.size());
    CHECK(seen.are(expected));
    (table.*empty)();
    CHECK(table.size() == 0);
  }
}

TEST_CASE("a tally shows each group once and whole, however it was spilled") {
  const auto threads = GENERATE(as<std::size_t>(), 1, 3);
  const auto batchesForEachSpill = GENERATE(as<std::size_t>(), 1, 7, SIZE_MAX);
  CAPTURE(threads, batchesForEachSpill);
  StateLayout layout;
  layout.add(AggregateKind::kCount);
  HashAggregate aggregate(layout, budgetOf(threads, 0));
  Random random;
  Counts expected;
  // The second visit finds what the first left, and more.
  for (int visit = 0; visit < 2; ++visit) {
    for (std::size_t batch = 1; batch <= 20; ++batch) {
      const std::size_t worker = random.below(threads);
      countBatch(random, std::bind_front(&HashAggregate::findOrAdd, &aggregate, worker), expected);
      if (batch % batchesForEachSpill == 0) aggregate.spill(worker);
    }
    SeenGroups seen;
    aggregate.visit(0, [&](std::size_t, const Groups& groups) { seen.add(groups); });
    CHECK(seen.are(expected));
  }
}

TEST_CASE("a tally merges a partition that is larger than its memory") {
  StateLayout layout;
  layout.add(AggregateKind::kCount);
  HashAggregate aggregate(layout, budgetOf(1, 0));
  Counts expected;
  for (int round = 0; round < 2; ++round) {
    for (const char letter : "abc"sv) {
      Arena arena;
      const std::uint64_t rows = 5;
      Groups groups;
      groups.size = 1;
      groups.keys[0] = arena.copy(std::string(300 * kKiB, letter));
      groups.states[0] = reinterpret_cast<const char*>(&rows);
      aggregate.absorb(0, groups);
      expected[std::string(groups.keys[0])] += rows;
    }
    aggregate.spill(0);
  }
  SeenGroups seen;
  aggregate.visit(0, [&](std::size_t, const Groups& groups) { seen.add(groups); });
  CHECK(seen.are(expected));
}

TEST_CASE("a sorter gives the order of std::sort, in any memory and with any limit") {
  const auto memory = GENERATE(as<std::size_t>(), 0, 64 * kMiB);
  const auto limit = GENERATE(as<std::optional<std::uint64_t>>(), std::nullopt, 1, 700);
  CAPTURE(memory, limit.value_or(0));
  constexpr std::size_t kThreads = 2;
  Records records = randomRecords(12000);
  Sorter sorter(budgetOf(kThreads, memory), limit);
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto& [key, payload] = records[i];
    if (!sorter.excludes(i % kThreads, key.substr(0, 5))) sorter.add(i % kThreads, key, payload);
  }
  std::sort(records.begin(), records.end());
  records.resize(limit.value_or(records.size()));
  CHECK((drained(sorter, limit.value_or(SIZE_MAX)) == records));
}

TEST_CASE("a sorter needs the disk only when its memory is short") {
  const Records records = randomRecords(12000);
  const auto sortWithNoDisk = [&](std::size_t memory) {
    Sorter sorter(ResourceBudget{1, memory, "/dev/null"});
    for (const auto& [key, payload] : records) sorter.add(0, key, payload);
    return drained(sorter).size();
  };
  CHECK(sortWithNoDisk(64 * kMiB) == records.size());
  CHECK_THROWS_AS(sortWithNoDisk(0), Error);
}

// Otherwise copying one into the other takes quadratic time.
TEST_CASE("two tallies give the same keys in different orders") {
  Arena arena;
  std::vector<std::string_view> keys;
  while (keys.size() < kBatchRows) keys.push_back(arena.copy(concat(keys.size())));
  const auto orderOfNewTally = [&] {
    HashAggregate aggregate({}, budgetOf(1, kMiB));
    PerRow<char*> states;
    aggregate.findOrAdd(0, keys, states.data());
    std::vector<std::string> order;
    aggregate.visit(kMiB, [&](std::size_t, const Groups& groups) {
      order.insert(order.end(), groups.keys.begin(), groups.keys.begin() + groups.size);
    });
    return order;
  };
  const std::vector<std::string> first = orderOfNewTally();
  CHECK(first.size() == keys.size());
  CHECK(first != orderOfNewTally());
}

}  // namespace
}  // namespace logmill

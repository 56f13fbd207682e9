#include "aggregate/percentiles.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/bytes.h"
#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {
namespace {

// A list is a chain of blocks that double in size. A block's values follow this header in memory.
struct Block {
  const Block* earlier;
  std::uint32_t size;
  std::uint32_t capacity;

  [[nodiscard]] std::int64_t* values() { return reinterpret_cast<std::int64_t*>(this + 1); }
  [[nodiscard]] std::span<const std::int64_t> filled() const {
    return {reinterpret_cast<const std::int64_t*>(this + 1), size};
  }
};

struct List {
  Block* newest;
  std::uint64_t isCounted;  // Nonzero once the group's further values are counted instead of listed.
};

constexpr std::uint32_t kFirstCapacity = 2;
constexpr std::uint32_t kMostCapacity = 128 * kKiB;
constexpr std::size_t kFewestToTestRepeats = 256;
// A hash table entry takes about as much memory as this many listed values.
constexpr std::size_t kValuesForEntry = 8;

List& listAt(const char* state) { return *reinterpret_cast<List*>(const_cast<char*>(state)); }

// Estimates whether the values mostly repeat. Each sets a bit chosen by its hash, so few bits mean few distinct values.
bool mostlyRepeat(std::span<const std::int64_t> values) {
  std::vector<std::uint64_t> bits(values.size() / 64);
  const int shift = 64 - std::countr_zero(values.size());
  for (const std::int64_t value : values) {
    const std::uint64_t bit = static_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15 >> shift;
    bits[bit / 64] |= std::uint64_t{1} << bit % 64;
  }
  std::size_t marked = 0;
  for (const std::uint64_t word : bits) marked += static_cast<std::size_t>(std::popcount(word));
  return marked * kValuesForEntry < values.size();
}

// Adds an empty block to the list. Returns false instead if the values repeat so much that they should be counted.
bool addBlock(List& list, Arena& arena) {
  const Block* const full = list.newest;
  if (full != nullptr && full->size >= kFewestToTestRepeats && mostlyRepeat(full->filled())) return false;
  const std::uint32_t capacity = full == nullptr ? kFirstCapacity : std::min(2 * full->capacity, kMostCapacity);
  list.newest = reinterpret_cast<Block*>(arena.allocate(sizeof(Block) + capacity * sizeof(std::int64_t)));
  *list.newest = {full, 0, capacity};
  return true;
}

template <typename Visit>
void forEachBatch(const GroupTable& table, std::size_t partition, Visit visit) {
  for (std::string_view block : table.blocks(partition)) {
    while (!block.empty()) {
      Groups groups;
      table.unpack(block, groups);
      visit(groups);
    }
  }
}

// The lists that the workers have for one group.
struct Gathered {
  struct Link {
    const Link* next;
    const Block* newest;
  };

  const Link* first;
  std::uint64_t isCounted;
};

// Gathers one thread's results into batches.
class ResultBatcher {
 public:
  ResultBatcher(std::size_t percents, std::size_t thread, const Percentiles::ResultVisitor& visitor)
      : columns_(percents), thread_(thread), visitor_(visitor) {}

  void startGroup(std::string_view key) {
    if (size_ == kBatchRows) flush();
    groups_[size_] = keys_.copy(key);
    for (Column& column : columns_) column.setNumber(size_, 0, Tag::kMissing);
    ++size_;
  }

  void set(std::size_t percent, Decimal number, Tag tag) {
    if (size_ == 0) throw DamagedBytes();
    columns_[percent].setNumber(size_ - 1, number, tag);
  }

  void flush() {
    if (size_ > 0) visitor_(thread_, std::span(groups_).first(std::exchange(size_, 0)), columns_);
    keys_.clear();
  }

 private:
  std::vector<Column> columns_;
  Texts groups_;
  Arena keys_;
  Row size_ = 0;
  std::size_t thread_;
  const Percentiles::ResultVisitor& visitor_;
};

}  // namespace

// The tables share a seed, so they all put a given key in the same partition.
std::vector<ValueLists::WorkerTable> ValueLists::makeWorkerTables(std::size_t workers, std::size_t stateBytes) {
  std::vector<WorkerTable> tables;
  tables.reserve(workers);
  for (const std::uint64_t seed = newSeed(); tables.size() < workers;) tables.emplace_back(stateBytes, seed);
  return tables;
}

ValueLists::ValueLists(std::size_t threads) : tables_(makeWorkerTables(threads, sizeof(List))) {}

void ValueLists::add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values,
                     Selection& toCount) {
  GroupTable& table = tables_[worker];
  PerRow<char*> states;
  table.findOrAdd(keys, states.data());
  if (keys.size() < rows.size()) states.fill(states[0]);
  for (std::size_t i = 0; i < rows.size(); ++i)
    __builtin_prefetch(listAt(states[i]).newest != nullptr ? static_cast<void*>(listAt(states[i]).newest) : states[i]);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Tag tag = values.tags[rows[i]];
    if (tag == Tag::kMissing) continue;
    List& list = listAt(states[i]);
    const auto value = static_cast<std::int64_t>(values.numbers[rows[i]]);
    const bool isFull = list.newest == nullptr || list.newest->size == list.newest->capacity;
    if (list.isCounted != 0 || tag != Tag::kNumber || value != values.numbers[rows[i]] ||
        (isFull && !addBlock(list, table.arena()))) {
      list.isCounted = 1;
      toCount.add(static_cast<Row>(i));
    } else {
      list.newest->values()[list.newest->size++] = value;
    }
  }
}

void ValueLists::takeOut(std::size_t worker, const Visitor& count) {
  GroupTable& table = tables_[worker];
  for (std::size_t partition = 0; partition < GroupTable::kPartitions; ++partition) {
    forEachBatch(table, partition, [&](const Groups& groups) {
      for (std::size_t i = 0; i < groups.size; ++i) {
        for (const Block* block = listAt(groups.states[i]).newest; block != nullptr; block = block->earlier)
          count(worker, groups.keys[i], {const_cast<Block*>(block)->values(), block->size});
      }
    });
  }
  table.release();
}

void ValueLists::finish(const Visitor& complete, const Visitor& count) {
  std::size_t held = 0;
  for (const GroupTable& table : tables_) held += table.bytes();
  const std::size_t threads = held < kMiB ? 1 : tables_.size();
  std::vector<WorkerTable> mergers = makeWorkerTables(threads, sizeof(Gathered));
  std::vector<std::vector<std::int64_t>> buffers(threads);

  forEachInParallel(threads, held > 0 ? GroupTable::kPartitions : 0, [&](std::size_t thread, std::size_t partition) {
    GroupTable& merger = mergers[thread];
    for (const GroupTable& table : tables_) {
      forEachBatch(table, partition, [&](const Groups& groups) {
        PerRow<char*> states;
        merger.findOrAdd(std::span(groups.keys).first(groups.size), states.data());
        for (std::size_t i = 0; i < groups.size; ++i) {
          auto& gathered = *reinterpret_cast<Gathered*>(states[i]);
          const List& list = listAt(groups.states[i]);
          auto* const link = reinterpret_cast<Gathered::Link*>(merger.arena().allocate(sizeof(Gathered::Link)));
          *link = {std::exchange(gathered.first, link), list.newest};
          gathered.isCounted |= list.isCounted;
          __builtin_prefetch(list.newest != nullptr ? static_cast<void*>(list.newest) : link);
        }
      });
    }
    std::vector<std::int64_t>& values = buffers[thread];
    for (std::size_t part = 0; part < GroupTable::kPartitions; ++part) {
      forEachBatch(merger, part, [&](const Groups& groups) {
        for (std::size_t i = 0; i < groups.size; ++i) {
          const auto gathered = load<Gathered>(groups.states[i]);
          values.clear();
          for (const Gathered::Link* link = gathered.first; link != nullptr; link = link->next) {
            for (const Block* block = link->newest; block != nullptr; block = block->earlier)
              values.insert(values.end(), block->filled().begin(), block->filled().end());
          }
          (gathered.isCounted != 0 ? count : complete)(thread, groups.keys[i], values);
        }
      });
    }
    merger.clear();
  });
  for (GroupTable& table : tables_) table.release();
}

Percentiles::Percentiles(HashAggregate& counts, const ResourceBudget& budget)
    : counts_(counts), lists_(budget.threads), pending_(budget.threads) {}

void Percentiles::add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values) {
  Selection toCount;
  lists_.add(worker, keys, rows, values, toCount);
  for (const Row i : toCount)
    count(worker, keys[std::min<std::size_t>(i, keys.size() - 1)], values.numbers[rows[i]], values.tags[rows[i]]);
  flush(worker);
}

void Percentiles::count(std::size_t worker, std::string_view group, Decimal number, Tag tag) {
  if (pending_[worker].size == kBatchRows) flush(worker);
  auto& [arena, pairs, totals, size] = pending_[worker];
  char* const start = arena.allocate(kLongestSizeBytes + group.size() + kLongestSortable + 1);
  totals[size] = between(start, copyPadded(group, putSize(group.size(), start)));
  char* const end = putSortable(number, start + totals[size].size());
  *end = static_cast<char>(tag);
  pairs[size++] = between(start, end + 1);
}

void Percentiles::flush(std::size_t worker) {
  auto& [arena, pairs, totals, size] = pending_[worker];
  for (const Texts* keys : {&pairs, &totals}) {
    PerRow<char*> states;
    counts_.findOrAdd(worker, std::span(*keys).first(size), states.data());
    functionOf(AggregateKind::kCount).update({states.data(), 0}, firstRows(size), {});
  }
  size = 0;
  arena.clear();
}

ValueLists::Visitor Percentiles::counter(std::size_t memory) {
  return [this, memory](std::size_t worker, std::string_view group, std::span<std::int64_t> values) {
    for (const std::int64_t value : values) {
      count(worker, group, value, Tag::kNumber);
      if (pending_[worker].size == 1 && counts_.bytesOf(worker) > memory) counts_.spill(worker);
    }
  };
}

void Percentiles::countListed(std::size_t worker, std::size_t memory) {
  if (lists_.bytes(worker) == 0) return;
  areListsComplete_ = false;
  lists_.takeOut(worker, counter(memory));
  flush(worker);
}

void Percentiles::finalize(std::span<const Decimal> percents, const ResourceBudget& budget,
                           const ResultVisitor& visitor) {
  const std::size_t memoryEach = budget.memory / budget.threads;
  if (areListsComplete_) {
    std::deque<ResultBatcher> batchers;
    while (batchers.size() < budget.threads) batchers.emplace_back(percents.size(), batchers.size(), visitor);
    const auto select = [&](std::size_t thread, std::string_view group, std::span<std::int64_t> values) {
      batchers[thread].startGroup(group);
      for (std::size_t i = 0; i < percents.size() && !values.empty(); ++i) {
        const auto nth = values.begin() + static_cast<std::ptrdiff_t>(nearestRank(percents[i], values.size()) - 1);
        if (nth + 1 != values.end()) std::ranges::nth_element(values, nth);
        batchers[thread].set(i, nth + 1 != values.end() ? *nth : std::ranges::max(values), Tag::kNumber);
      }
    };
    lists_.finish(select, counter(memoryEach));
    for (std::size_t thread = 0; thread < budget.threads; ++thread) {
      batchers[thread].flush();
      flush(thread);
    }
  } else {
    forEachInParallel(budget.threads, budget.threads,
                      [&](std::size_t, std::size_t worker) { countListed(worker, memoryEach); });
  }
  finalizeCounts(percents, budget, visitor);
}

void Percentiles::finalizeCounts(std::span<const Decimal> percents, const ResourceBudget& budget,
                                 const ResultVisitor& visitor) {
  Sorter sorter(budget);
  counts_.visit(budget.memory, [&](std::size_t thread, const Groups& pairs) {
    for (std::size_t i = 0; i < pairs.size; ++i)
      sorter.add(thread, pairs.keys[i], {pairs.states[i], sizeof(std::uint64_t)});
  });
  counts_.release();
  ResultBatcher batcher(percents.size(), 0, visitor);
  std::uint64_t passed = 0;
  std::vector<std::uint64_t> ranks(percents.size());
  sorter.drain([&](std::string_view pair, std::string_view state) {
    ByteReader reader(pair);
    const std::string_view group = reader.string();
    const auto count = load<std::uint64_t>(state.data());
    if (reader.done()) {
      batcher.startGroup(group);
      passed = 0;
      std::ranges::transform(percents, ranks.begin(), [count](Decimal percent) { return nearestRank(percent, count); });
      return true;
    }
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] <= passed || ranks[i] > passed + count) continue;
      ByteReader value = reader;
      const Decimal number = readSortable(value);
      batcher.set(i, number, value.choice(Tag::kTime));
    }
    passed += count;
    return true;
  });
  batcher.flush();
}

std::uint64_t nearestRank(Decimal percent, std::uint64_t count) {
  constexpr Decimal kWhole = wholeDecimal(100);
  return count == 1 ? 1
                    : std::max<std::uint64_t>(1, static_cast<std::uint64_t>((percent * count + kWhole - 1) / kWhole));
}

}  // namespace logmill

#include "aggregate/value_lists.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/parallel.h"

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

}  // namespace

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

}  // namespace logmill

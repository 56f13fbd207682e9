// Sorts records on all cores where only the order within each partition matters. Visits, series, windows and pivots
// use it.
//
// Each thread appends its records to one of many shards, by the hash of their partition, and takes no lock. At the end,
// each shard is sorted and read by one thread, mostly within that thread's cache. A sort key must start with some low
// bytes of that hash, and then with all that keeps the records of its partition together. Past the memory limit the
// shards spill unsorted, and a shard that is too large by itself spills again as it is sorted.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "aggregate/sorter.h"
#include "aggregate/spill_file.h"
#include "base/arena.h"
#include "base/limits.h"
#include "base/rows.h"

namespace logmill {

class PartitionedSorter {
 public:
  static constexpr std::size_t kMostShards = 256;

  struct Record {
    std::uint64_t hash;  // The hash of the record's partition.
    std::string_view key;
    std::string_view payload;
  };

  // Appends a row's sort key and payload to the two strings, and returns the hash of its partition.
  using Encode = std::function<std::uint64_t(Row row, std::string& key, std::string& payload)>;

  // With `isOnePartition` there is one shard, which is sorted by all threads.
  explicit PartitionedSorter(const ResourceBudget& budget, bool isOnePartition = false);

  // These add a batch of records, whose texts need padding. Calls for different threads may overlap.
  void add(std::size_t thread, std::span<const Record> records);
  void add(std::size_t thread, std::size_t rows, const Encode& encode);

  // Calls `read` once for each shard that has records, on all threads. Call it once, after all records have been added.
  void drain(const std::function<void(std::size_t thread, std::size_t number, Sorter& shard)>& read);

 private:
  // One thread's records of one shard, laid out as SortRecord describes.
  struct Piece {
    char* next = nullptr;  // The free room in the last block.
    char* end = nullptr;
    std::vector<std::string_view> blocks;  // The last one has its right size only after `closeBlock`.
    std::vector<SpillFile::Range> spills;

    void closeBlock();
  };
  struct alignas(kPadding) ThreadState {
    std::vector<Piece> pieces;
    Arena blocks;
    std::uint64_t heldRecords = 0;
    bool hasSpilled = false;
    std::string keys;
    std::string payloads;
  };

  void spill(ThreadState& own);
  void load(std::size_t shard, Sorter& sorter) const;

  ResourceBudget budget_;
  std::size_t shards_;
  std::vector<ThreadState> threads_;
  SpillFile file_;
  std::optional<Sorter> onlyShard_;
};

}  // namespace logmill

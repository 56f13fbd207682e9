// Sorts records on all cores where only the order within each partition matters. Visits, series, windows and pivots
// use it.
//
// Records are divided among shards by the hash of their partition, and each shard is sorted and read by one thread. A
// sort key must start with something that keeps the records of its partition together. Each shard spills as needed.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "aggregate/sorter.h"
#include "base/rows.h"

namespace logmill {

class PartitionedSorter {
 public:
  static constexpr std::size_t kMostShards = 32;

  // Appends a row's sort key and payload to the two strings, and returns the hash of its partition.
  using Encode = std::function<std::uint64_t(Row row, std::string& key, std::string& payload)>;

  struct Record {
    std::string_view partition;  // Any bytes that the records of a partition share.
    std::string_view key;
    std::string_view payload;
  };

  // With `isOnePartition` there is one shard, which has all the memory and is sorted by all threads.
  explicit PartitionedSorter(const ResourceBudget& budget, bool isOnePartition = false);

  // These add the rows of a batch. Calls for different threads may overlap.
  void add(std::size_t thread, std::span<const Record> records);
  void add(std::size_t thread, std::size_t rows, const Encode& encode);

  // Calls `read` once for each shard, on all threads, and frees the shard. Call it once, after all records have been
  // added.
  void drain(const std::function<void(std::size_t thread, std::size_t number, Sorter& shard)>& read);

 private:
  struct Shard {
    explicit Shard(const ResourceBudget& budget) : sorter(std::make_unique<Sorter>(budget)) {}

    std::mutex mutex;
    std::unique_ptr<Sorter> sorter;
  };
  struct alignas(kPadding) Encoded {
    std::string keys;
    std::string payloads;
  };

  void addToShards(std::size_t thread, std::span<const Record> records, const PerRow<std::uint64_t>& hashes);

  std::size_t threadsOfShard_;
  std::vector<Encoded> encoded_;  // One for each thread.
  std::deque<Shard> shards_;
  std::atomic<std::uint64_t> records_ = 0;
};

}  // namespace logmill

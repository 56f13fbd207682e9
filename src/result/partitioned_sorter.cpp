#include "result/partitioned_sorter.h"

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {

PartitionedSorter::PartitionedSorter(const ResourceBudget& budget, bool isOnePartition)
    : threadsOfShard_(isOnePartition ? budget.threads : 1), encoded_(budget.threads) {
  constexpr std::size_t kLeastShardMemory = kMiB;
  const std::size_t count =
      isOnePartition ? 1 : std::clamp<std::size_t>(budget.memory / kLeastShardMemory, 1, kMostShards);
  while (shards_.size() < count)
    shards_.emplace_back(ResourceBudget{threadsOfShard_, budget.memory / count, budget.tempDir});
}

// The whole batch is encoded first, so that each shard is locked only once.
void PartitionedSorter::add(std::size_t thread, std::size_t rows, const Encode& encode) {
  auto& [keys, payloads] = encoded_[thread];
  keys.clear();
  payloads.clear();
  std::array<std::size_t, kBatchRows + 1> keyStarts{};
  std::array<std::size_t, kBatchRows + 1> payloadStarts{};
  std::array<Selection, kMostShards> rowsOfShard;
  for (Row row = 0; row < rows; ++row) {
    rowsOfShard[encode(row, keys, payloads) % shards_.size()].add(row);
    keyStarts[row + 1] = keys.size();
    payloadStarts[row + 1] = payloads.size();
  }
  for (std::size_t number = 0; number < shards_.size(); ++number) {
    const std::lock_guard lock(shards_[number].mutex);
    for (const Row row : rowsOfShard[number]) {
      shards_[number].sorter.add(thread % threadsOfShard_, between(&keys[keyStarts[row]], &keys[keyStarts[row + 1]]),
                                 between(&payloads[payloadStarts[row]], &payloads[payloadStarts[row + 1]]));
    }
  }
  records_ += rows;
}

void PartitionedSorter::drain(const std::function<void(std::size_t thread, std::size_t number, Sorter& shard)>& read) {
  // Fewer records than this are read before a second thread would have started.
  constexpr std::uint64_t kFewestRecordsForThreads = 1024;
  const std::size_t threads = records_ < kFewestRecordsForThreads ? 1 : std::min(encoded_.size(), shards_.size());
  forEachInParallel(threads, shards_.size(),
                    [&](std::size_t thread, std::size_t number) { read(thread, number, shards_[number].sorter); });
}

}  // namespace logmill

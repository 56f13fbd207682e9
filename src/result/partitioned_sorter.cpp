#include "result/partitioned_sorter.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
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

void PartitionedSorter::add(std::size_t thread, std::span<const Record> records) {
  PerRow<std::uint64_t> hashes;
  std::ranges::transform(records, hashes.begin(), TextHash(), &Record::partition);
  addToShards(thread, records, hashes);
}

void PartitionedSorter::add(std::size_t thread, std::size_t rows, const Encode& encode) {
  auto& [keys, payloads] = encoded_[thread];
  keys.clear();
  payloads.clear();
  std::array<std::size_t, kBatchRows + 1> keyStarts{};
  std::array<std::size_t, kBatchRows + 1> payloadStarts{};
  PerRow<std::uint64_t> hashes;
  for (Row row = 0; row < rows; ++row) {
    hashes[row] = encode(row, keys, payloads);
    keyStarts[row + 1] = keys.size();
    payloadStarts[row + 1] = payloads.size();
  }
  PerRow<Record> records;
  for (Row row = 0; row < rows; ++row) {
    records[row].key = between(&keys[keyStarts[row]], &keys[keyStarts[row + 1]]);
    records[row].payload = between(&payloads[payloadStarts[row]], &payloads[payloadStarts[row + 1]]);
  }
  addToShards(thread, std::span(records).first(rows), hashes);
}

// Each shard is locked only once for a batch.
void PartitionedSorter::addToShards(std::size_t thread, std::span<const Record> records,
                                    const PerRow<std::uint64_t>& hashes) {
  std::array<Selection, kMostShards> rowsOfShard;
  for (Row row = 0; row < records.size(); ++row) rowsOfShard[hashes[row] % shards_.size()].add(row);
  for (std::size_t number = 0; number < shards_.size(); ++number) {
    const std::lock_guard lock(shards_[number].mutex);
    for (const Row row : rowsOfShard[number])
      shards_[number].sorter->add(thread % threadsOfShard_, records[row].key, records[row].payload);
  }
  records_ += records.size();
}

void PartitionedSorter::drain(const std::function<void(std::size_t thread, std::size_t number, Sorter& shard)>& read) {
  // Fewer records than this are read before a second thread would have started.
  constexpr std::uint64_t kFewestRecordsForThreads = 1024;
  const std::size_t threads = records_ < kFewestRecordsForThreads ? 1 : std::min(encoded_.size(), shards_.size());
  forEachInParallel(threads, shards_.size(), [&](std::size_t thread, std::size_t number) {
    read(thread, number, *shards_[number].sorter);
    shards_[number].sorter.reset();
  });
}

}  // namespace logmill

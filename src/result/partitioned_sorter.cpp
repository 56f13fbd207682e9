#include "result/partitioned_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "aggregate/sorted_runs.h"
#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::size_t kShardBlockBytes = 4 * kKiB;
// A spill of a thread's records has about this many bytes for each shard, or more.
constexpr std::size_t kLeastPieceBytes = 64 * kKiB;

}  // namespace

void PartitionedSorter::Piece::closeBlock() {
  if (next != nullptr) blocks.back() = between(blocks.back().data(), next);
  next = end = nullptr;
}

PartitionedSorter::PartitionedSorter(const ResourceBudget& budget, bool isOnePartition)
    : budget_(budget),
      shards_(
          std::bit_floor(std::clamp<std::size_t>(budget.memory / budget.threads / kLeastPieceBytes, 2, kMostShards))),
      threads_(budget.threads),
      file_(budget.tempDir) {
  if (isOnePartition) onlyShard_.emplace(budget);
}

void PartitionedSorter::add(std::size_t thread, std::span<const Record> records) {
  if (onlyShard_) {
    for (const Record& record : records) onlyShard_->add(thread, record.key, record.payload);
    return;
  }
  ThreadState& own = threads_[thread];
  own.pieces.resize(shards_);
  for (const auto& [hash, key, payload] : records) {
    Piece& piece = own.pieces[hash >> 32 & (shards_ - 1)];
    const std::size_t size = SortRecord::kSizesBytes + key.size() + payload.size();
    if (size + kPadding > static_cast<std::size_t>(piece.end - piece.next)) [[unlikely]] {
      piece.closeBlock();
      const std::size_t room = std::max(size + kPadding, kShardBlockBytes);
      piece.end = (piece.next = own.blocks.allocate(room)) + room;
      piece.blocks.emplace_back(piece.next, room);
    }
    piece.next = copyPadded(payload, copyPadded(key, SortRecord::putSizes(key.size(), payload.size(), piece.next)));
    __builtin_prefetch(piece.next + kPadding, 1);
  }
  own.heldRecords += records.size();
  const std::size_t allowed = std::max(budget_.memory / budget_.threads, shards_ * kLeastPieceBytes);
  if (own.blocks.bytes() + own.heldRecords * sizeof(SortEntry) > allowed) spill(own);
}

void PartitionedSorter::add(std::size_t thread, std::size_t rows, const Encode& encode) {
  std::string& keys = threads_[thread].keys;
  std::string& payloads = threads_[thread].payloads;
  keys.clear();
  payloads.clear();
  std::array<std::size_t, kBatchRows + 1> keyStarts{};
  std::array<std::size_t, kBatchRows + 1> payloadStarts{};
  PerRow<Record> records;
  for (Row row = 0; row < rows; ++row) {
    records[row].hash = encode(row, keys, payloads);
    keyStarts[row + 1] = keys.size();
    payloadStarts[row + 1] = payloads.size();
  }
  keys.append(kPadding, '\0');
  payloads.append(kPadding, '\0');
  for (Row row = 0; row < rows; ++row) {
    records[row].key = between(&keys[keyStarts[row]], &keys[keyStarts[row + 1]]);
    records[row].payload = between(&payloads[payloadStarts[row]], &payloads[payloadStarts[row + 1]]);
  }
  add(thread, std::span(records).first(rows));
}

void PartitionedSorter::spill(ThreadState& own) {
  std::uint64_t bytes = 0;
  for (Piece& piece : own.pieces) {
    piece.closeBlock();
    const std::uint64_t start = bytes;
    for (const std::string_view block : piece.blocks) bytes += block.size();
    if (bytes > start) piece.spills.push_back({start, bytes - start});
  }
  const SpillFile::Range range = file_.claim(bytes);
  SpillFile::Writer writer(file_, range);
  for (Piece& piece : own.pieces) {
    if (!piece.blocks.empty()) piece.spills.back().offset += range.offset;
    for (const std::string_view block : std::exchange(piece.blocks, {})) writer.write(block);
  }
  writer.flush();
  own.blocks = Arena();
  own.heldRecords = 0;
  own.hasSpilled = true;
}

// A shard is either all in memory or all on disk.
void PartitionedSorter::load(std::size_t shard, Sorter& sorter) const {
  std::vector<std::string_view> blocks;
  for (const ThreadState& own : threads_) {
    if (own.pieces.empty()) continue;
    blocks.insert(blocks.end(), own.pieces[shard].blocks.begin(), own.pieces[shard].blocks.end());
    for (const SpillFile::Range range : own.pieces[shard].spills) {
      RunReader reader(file_, range);
      for (SortRecord record; (record = reader.next().record).data != nullptr;)
        sorter.add(0, record.key(), record.payload());
    }
  }
  if (!blocks.empty()) sorter.borrow(blocks);
}

void PartitionedSorter::drain(const std::function<void(std::size_t thread, std::size_t number, Sorter& shard)>& read) {
  if (onlyShard_) return read(0, 0, *onlyShard_);
  // After any spill, the sorters need the memory that the shards still hold.
  const bool hasSpilled = std::ranges::any_of(threads_, &ThreadState::hasSpilled);
  std::uint64_t records = 0;
  for (ThreadState& own : threads_) {
    records += own.heldRecords;
    if (hasSpilled) spill(own);
    std::ranges::for_each(own.pieces, &Piece::closeBlock);
  }
  // Fewer records than this are read before a second thread would have started.
  constexpr std::uint64_t kFewestRecordsForThreads = 1024;
  const std::size_t threads =
      hasSpilled || records >= kFewestRecordsForThreads ? std::min(threads_.size(), shards_) : 1;
  std::vector<std::unique_ptr<Sorter>> sorters(threads);
  forEachInParallel(threads, shards_, [&](std::size_t thread, std::size_t number) {
    std::unique_ptr<Sorter>& sorter = sorters[thread];
    if (!sorter) sorter = std::make_unique<Sorter>(ResourceBudget{1, budget_.memory / threads, budget_.tempDir});
    load(number, *sorter);
    if (!sorter->isEmpty()) read(thread, number, *sorter);
    sorter->clear();
  });
  forEachInParallel(threads, threads_.size(), [this](std::size_t, std::size_t each) { threads_[each] = {}; });
}

}  // namespace logmill

#include "store/groups.h"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/group_table.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text/text.h"
#include "plan/group_key.h"
#include "store/upgrade.h"

namespace logmill {
namespace {

constexpr std::size_t kBlockBytes = 128 * kKiB;
constexpr std::size_t kSmallestBlockBytes = 4 * kKiB;

// Converts the keys of one hash aggregate from their form in memory to their stored form, or back.
class KeyConverter {
 public:
  using Convert = void (*)(std::string& out, std::string_view key, const ResultSchema& schema);

  KeyConverter(const ResultSchema& schema, std::size_t table, Convert convert)
      : schema_(schema), table_(table), convert_(isStoredAsItIs(schema) ? nullptr : convert) {}

  void clear() { arena_.clear(); }

  // The result is padded. It lasts until `clear` is called, and no longer than `key`.
  std::string_view operator()(std::string_view key) {
    if (convert_ == nullptr) return key;
    const std::string_view group = Aggregation::groupOf(table_, key);
    group_.clear();
    convert_(group_, group, schema_);
    if (table_ == 0) return arena_.copy(group_);
    pair_.clear();
    appendString(pair_, group_);
    return arena_.copy(pair_.append(between(endOf(group), endOf(key))));
  }

 private:
  const ResultSchema& schema_;
  std::size_t table_;
  Convert convert_;
  std::string group_;
  std::string pair_;
  Arena arena_;
};

void writeTable(Aggregation& aggregation, const ResultSchema& schema, std::size_t table,
                std::span<BlockWriter> writers) {
  const std::size_t blockBytes = std::max(kBlockBytes / writers.size(), kSmallestBlockBytes);
  std::vector blocks(aggregation.budget().threads, std::vector<std::string>(writers.size()));
  std::deque<KeyConverter> converters;
  while (converters.size() < blocks.size()) converters.emplace_back(schema, table, appendStoredKey);
  std::mutex mutex;
  const auto flush = [&](std::string& block, BlockWriter& writer) {
    const std::lock_guard lock(mutex);
    if (!block.empty()) writer.write(BlockType::kGroups, block);
    block.clear();
  };
  aggregation.visit(table, [&](std::size_t thread, const Groups& groups) {
    KeyConverter& toStored = converters[thread];
    toStored.clear();
    for (std::size_t i = 0; i < groups.size; ++i) {
      const std::string_view key = toStored(groups.keys[i]);
      const std::size_t part = writers.size() == 1 ? 0 : checksum(Aggregation::groupOf(table, key)) % writers.size();
      std::string& block = blocks[thread][part];
      if (block.empty()) appendVarint(block, table);
      appendString(block, key);
      for (const auto& [function, offset] : aggregation.layoutOf(table).parts()) {
        function->encode(groups.states[i] + offset, block);
      }
      if (block.size() >= blockBytes) flush(block, writers[part]);
    }
  });
  for (std::vector<std::string>& ofThread : blocks) {
    for (std::size_t part = 0; part < writers.size(); ++part) flush(ofThread[part], writers[part]);
  }
}

void readBlock(ByteReader in, Aggregation& aggregation, const ResultSchema& schema, std::size_t worker) {
  const std::uint64_t table = in.varint();
  if (table >= aggregation.tableCount()) throw DamagedBytes();
  const StateLayout& layout = aggregation.layoutOf(table);
  std::vector<std::uint64_t> states(kBatchRows * layout.bytes() / sizeof(std::uint64_t));
  KeyConverter fromStored(schema, table, appendKeyFromStored);
  while (!in.done()) {
    Groups groups;
    for (; !in.done() && groups.size < kBatchRows; ++groups.size) {
      char* const state = reinterpret_cast<char*>(states.data()) + groups.size * layout.bytes();
      groups.keys[groups.size] = fromStored(in.string());
      groups.states[groups.size] = state;
      for (const auto& [function, offset] : layout.parts()) function->decode(in, state + offset);
    }
    aggregation.absorb(table, worker, groups);
  }
}

}  // namespace

void writeGroups(std::span<const StoredAggregation> tables, std::span<BlockWriter> writers) {
  for (const auto& [name, schema, groups] : tables) {
    for (BlockWriter& writer : name.empty() ? std::span<BlockWriter>() : writers) writer.write(BlockType::kTable, name);
    for (std::size_t table = 0; groups != nullptr && table < groups->tableCount(); ++table)
      writeTable(*groups, *schema, table, writers);
  }
  for (BlockWriter& writer : writers) writer.write(BlockType::kEnd, "");
}

// The threads take turns to read a block, and then merge it in parallel. The first few blocks are not worth starting
// threads for.
void readGroups(BlockReader& reader, std::span<const StoredAggregation> tables) {
  constexpr std::size_t kBytesForOneThread = 2 * kBlockBytes;
  auto table = tables.begin();
  bool hasEnded = false;
  std::mutex mutex;
  // Reads the next block of groups and returns its table. Returns null at the end or after an error.
  const auto takeBlock = [&](std::string& payload) -> const StoredAggregation* {
    const std::lock_guard lock(mutex);
    if (std::exchange(hasEnded, true)) return nullptr;
    Block block = reader.next();
    for (; block.type == BlockType::kTable; block = reader.next()) {
      table = std::ranges::find(tables, block.payload, &StoredAggregation::name);
      if (table == tables.end()) reader.failDamaged();
    }
    if (block.type == BlockType::kEnd) return nullptr;
    if (block.type != BlockType::kGroups || table->groups == nullptr) reader.failDamaged();
    const std::optional<std::string> upgraded =
        table->name.empty()
            ? std::nullopt
            : upgradePanelGroups(reader.version(), table->name, block.payload, *table->schema, *table->groups);
    payload.assign(upgraded ? *upgraded : block.payload).append(kPadding, '\0');
    hasEnded = false;
    return &*table;
  };
  const auto absorbUpTo = [&](std::size_t most, std::size_t worker) {
    std::string payload;
    for (std::size_t bytes = 0; bytes < most; bytes += payload.size()) {
      const StoredAggregation* const own = takeBlock(payload);
      if (own == nullptr) return;
      readBlock(ByteReader({payload.data(), payload.size() - kPadding}), *own->groups, *own->schema, worker);
    }
  };
  absorbUpTo(kBytesForOneThread, 0);
  if (!hasEnded) inParallel(table->groups->budget().threads, std::bind_front(absorbUpTo, SIZE_MAX));
}

}  // namespace logmill

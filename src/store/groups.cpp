#include "store/groups.h"

#include <mutex>

#include "base/checksum.h"

namespace logmill {
namespace {

constexpr std::size_t kBlockBytes = 128 * kKiB;
constexpr std::size_t kSmallestBlockBytes = 4 * kKiB;

void writeTally(Aggregation& aggregation, std::size_t tally, std::span<BlockWriter> writers) {
  const std::size_t blockBytes = std::max(kBlockBytes / writers.size(), kSmallestBlockBytes);
  std::vector drafts(aggregation.workspace().threads, std::vector<std::string>(writers.size()));
  std::mutex mutex;
  const auto flush = [&](std::string& draft, BlockWriter& writer) {
    const std::lock_guard lock(mutex);
    if (!draft.empty()) writer.write(BlockType::kGroups, draft);
    draft.clear();
  };
  aggregation.visit(tally, [&](std::size_t thread, const Groups& groups) {
    for (std::size_t i = 0; i < groups.size; ++i) {
      const std::size_t part =
          writers.size() == 1 ? 0 : checksum(Aggregation::groupOf(tally, groups.keys[i])) % writers.size();
      std::string& draft = drafts[thread][part];
      if (draft.empty()) appendVarint(draft, tally);
      appendString(draft, groups.keys[i]);
      for (const auto& [function, offset] : aggregation.layoutOf(tally).parts()) {
        function->encode(groups.states[i] + offset, draft);
      }
      if (draft.size() >= blockBytes) flush(draft, writers[part]);
    }
  });
  for (std::vector<std::string>& ofThread : drafts) {
    for (std::size_t part = 0; part < writers.size(); ++part) flush(ofThread[part], writers[part]);
  }
}

void readBlock(ByteReader in, Aggregation& aggregation) {
  const std::uint64_t tally = in.varint();
  if (tally >= aggregation.tallyCount()) throw DamagedBytes();
  const StateLayout& layout = aggregation.layoutOf(tally);
  std::vector<std::uint64_t> states(kBatchRows * layout.bytes() / sizeof(std::uint64_t));
  while (!in.done()) {
    Groups groups;
    for (; !in.done() && groups.size < kBatchRows; ++groups.size) {
      char* const state = reinterpret_cast<char*>(states.data()) + groups.size * layout.bytes();
      groups.keys[groups.size] = in.string();
      groups.states[groups.size] = state;
      for (const auto& [function, offset] : layout.parts()) function->decode(in, state + offset);
    }
    aggregation.absorb(tally, 0, groups);
  }
}

}  // namespace

void writeGroups(Aggregation* aggregation, std::span<BlockWriter> writers) {
  for (std::size_t tally = 0; aggregation != nullptr && tally < aggregation->tallyCount(); ++tally) {
    writeTally(*aggregation, tally, writers);
  }
  for (BlockWriter& writer : writers) writer.write(BlockType::kEnd, "");
}

void readGroups(BlockReader& reader, Aggregation* aggregation) {
  for (Block block = reader.next(); block.type != BlockType::kEnd; block = reader.next()) {
    if (block.type != BlockType::kGroups || aggregation == nullptr) reader.failDamaged();
    readBlock(ByteReader(block.payload), *aggregation);
  }
}

void appendCounters(std::string& out, const Counters& counters) {
  appendVarint(out, counters.files);
  appendVarint(out, counters.bytes);
  for (const std::uint64_t count : counters.byVerdict) appendVarint(out, count);
}

Counters readCounters(ByteReader& in) {
  Counters counters;
  counters.files = in.varint();
  counters.bytes = in.varint();
  for (std::uint64_t& count : counters.byVerdict) count = in.varint();
  return counters;
}

}  // namespace logmill

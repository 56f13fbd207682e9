#include "index/bloom_filter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace logmill {
namespace {

// A hash has five bits for each of a block's eight words, and the rest choose the slot.
constexpr unsigned kSlotShift = 40;

constexpr std::uint32_t bitInWord(std::uint64_t hash, std::size_t word) { return 1U << (hash >> (5 * word) & 31); }

}  // namespace

BloomFilter::BloomFilter(std::size_t bytes)
    : slots_(std::bit_floor(std::clamp<std::uint64_t>(bytes / sizeof(Block), 1, 1 << (64 - kSlotShift)))),
      blocks_(slots_) {}

void BloomFilter::add(std::span<const std::uint64_t> hashes) {
  constexpr std::size_t kPrefetchedHashes = 16;
  const auto blockOf = [this](std::uint64_t hash) -> Block& { return blocks_[hash >> kSlotShift & (slots_ - 1)]; };
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    __builtin_prefetch(&blockOf(hashes[std::min(i + kPrefetchedHashes, hashes.size() - 1)]));
    Block& block = blockOf(hashes[i]);
    for (std::size_t word = 0; word < block.size(); ++word) block[word] |= bitInWord(hashes[i], word);
  }
}

bool BloomFilter::mayHold(std::uint64_t hash) const {
  const Block& block = blocks_[(hash >> kSlotShift & (slots_ - 1)) % blocks_.size()];
  for (std::size_t word = 0; word < block.size(); ++word) {
    if ((block[word] & bitInWord(hash, word)) == 0) return false;
  }
  return true;
}

// Each value sets one bit among the first words, so the share of those bits that is set tells how many values there
// are. With eight values for each block, about one answer in 25,000 is a false yes.
void BloomFilter::shrink(std::size_t mostBytes) {
  constexpr double kValuesForEachBlock = 8;
  const auto bits = static_cast<double>(32 * slots_);
  std::uint64_t setBits = 0;
  for (const Block& block : blocks_) setBits += static_cast<std::uint64_t>(std::popcount(block[0]));
  const double values = -bits * std::log1p(-static_cast<double>(setBits) / (bits + 1));
  const std::size_t wanted = static_cast<std::size_t>(values / kValuesForEachBlock) + 1;
  const std::size_t kept = std::clamp<std::size_t>(std::min(wanted, mostBytes / sizeof(Block)), 1, slots_);
  for (std::size_t from = kept, to = 0; from < slots_; ++from, to = to + 1 == kept ? 0 : to + 1) {
    for (std::size_t word = 0; word < blocks_[to].size(); ++word) blocks_[to][word] |= blocks_[from][word];
  }
  blocks_.resize(kept);
}

void BloomFilter::encode(std::string& out) const {
  appendVarint(out, slots_);
  appendString(out, {reinterpret_cast<const char*>(blocks_.data()), blocks_.size() * sizeof(Block)});
}

BloomFilter BloomFilter::decode(ByteReader& reader) {
  BloomFilter filter(0);
  filter.slots_ = reader.varint();
  const std::string_view bytes = reader.string();
  if (!std::has_single_bit(filter.slots_) || bytes.empty() || bytes.size() % sizeof(Block) != 0) throw DamagedBytes();
  filter.blocks_.resize(bytes.size() / sizeof(Block));
  std::memcpy(filter.blocks_.data(), bytes.data(), bytes.size());
  return filter;
}

}  // namespace logmill

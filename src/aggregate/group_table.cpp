// Why batched lookups are correct:
//
// The hash bits in a slot only choose which entry to look at. A key is found only when the entry's header and all its
// key bytes are equal, so a collision costs time and never merges two groups. The index grows before a batch, so that
// it is at most half full afterwards: every probe therefore meets an empty slot, and nothing moves while the batch
// holds its candidate entries. A candidate can become stale only if an earlier row of the same batch adds its key, and
// any row whose candidate does not match is looked up again from the start. Entries never move, so growing rebuilds
// only the index, from the hashes in their headers.
#include "aggregate/group_table.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cassert>
#include <cstring>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);
constexpr unsigned kSizeBits = 28;
constexpr std::uint64_t kSizeMask = (std::uint64_t{1} << kSizeBits) - 1;
constexpr unsigned kPointerBits = 48;
constexpr std::uint64_t kPointerMask = (std::uint64_t{1} << kPointerBits) - 1;

constexpr std::size_t kFirstSlotCount = 8 * kBatchRows;
constexpr std::size_t kFewGroups = kFirstSlotCount / 8;
// This is not a power of two, so that the partitions' busy first entries do not compete for the same cache sets.
constexpr std::size_t kFirstBlockBytes = 320;
constexpr std::size_t kMostBlockDoublings = 6;

// Keys up to this long are hashed and compared as whole words, with no loop or call.
constexpr std::size_t kShortKeyWords = 4;
constexpr std::size_t kShortKey = kShortKeyWords * kWord;

// kKeyMasks[size][i] has the bits of word i that belong to a key of that size.
constexpr auto kKeyMasks = [] {
  std::array<std::array<std::uint64_t, kShortKeyWords>, kShortKey + 1> masks{};
  for (std::size_t size = 0; size <= kShortKey; ++size) {
    for (std::size_t byte = 0; byte < size; ++byte)
      masks[size][byte / kWord] |= std::uint64_t{0xff} << 8 * (byte % kWord);
  }
  return masks;
}();

std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
  const Uint128 product = Uint128{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// Returns an entry's header: the key's hash and size. Every word is mixed with a secret before it is multiplied, so
// colliding keys cannot be made without knowing the secrets. A `kWords` below kShortKeyWords promises that the key fits
// in that many words, and does not change the result.
template <std::size_t kWords>
[[gnu::always_inline]] inline std::uint64_t headerOf(std::string_view key,
                                                     const std::array<std::uint64_t, 4>& secrets) {
  std::uint64_t hash = 0;
  if (kWords < kShortKeyWords || key.size() <= kShortKey) {
    const auto word = [&](std::size_t i) {
      return secrets[i] ^ (i < kWords ? load<std::uint64_t>(key.data() + i * kWord) & kKeyMasks[key.size()][i] : 0);
    };
    hash = (fold(word(0), word(1)) + fold(word(2), word(3)) + key.size()) * 0x9e3779b97f4a7c15;
  } else {
    if (key.size() > kSizeMask) throw Error(ExitCode::kIo, "a group's key is over 256 MiB");
    hash = checksum(key, secrets[0]);
  }
  return (hash & ~kSizeMask) | key.size();
}

template <std::size_t kWords>
bool holdsKey(const char* stored, std::string_view key) {
  if (kWords == kShortKeyWords && key.size() > kShortKey) return std::memcmp(stored, key.data(), key.size()) == 0;
  std::uint64_t difference = 0;
  for (std::size_t i = 0; i < kWords; ++i) {
    difference |= (load<std::uint64_t>(stored + i * kWord) ^ load<std::uint64_t>(key.data() + i * kWord)) &
                  kKeyMasks[key.size()][i];
  }
  return difference == 0;
}

bool fitTwoWords(std::span<const std::string_view> keys) {
  std::size_t sizeBits = 0;
  for (const std::string_view key : keys) sizeBits |= key.size() + 2 * kWord - 1;
  return sizeBits < 4 * kWord;
}

// Returns the hash bits that a slot stores. They are the bits that are least used for choosing the slot.
std::uint64_t hashTagOf(std::uint64_t header) { return header >> kSizeBits << kPointerBits; }

std::uint64_t slotFor(std::uint64_t header, const char* entry) {
  assert(reinterpret_cast<std::uintptr_t>(entry) <= kPointerMask);
  return hashTagOf(header) | reinterpret_cast<std::uintptr_t>(entry);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): the slot holds the pointer.
char* entryIn(std::uint64_t slot) { return reinterpret_cast<char*>(slot & kPointerMask); }

}  // namespace

std::uint64_t newSeed() {
  static std::atomic<std::uint64_t> seeds = 0;
  return processSeed() + seeds++;
}

GroupTable::GroupTable(std::size_t stateBytes, std::uint64_t seed, unsigned sharedBits)
    : stateBytes_(stateBytes), sharedBits_(sharedBits) {
  assert(stateBytes % kWord == 0);
  for (std::uint64_t& secret : secrets_) secret = seed = checksum("secret", seed);
}

void GroupTable::findOrAdd(std::span<const std::string_view> keys, char** states) {
  assert(keys.size() <= kBatchRows);
  std::for_each(keys.begin(), keys.end(), assertPadded);
  if (keys.empty()) return;
  if (mayOverfill()) grow();
  if (!fitTwoWords(keys)) return findOrAddWith<kShortKeyWords>(keys, states);
  size_ <= kFewGroups ? findOrAddAmongFew(keys, states) : findOrAddWith<2>(keys, states);
}

void GroupTable::findOrAppend(std::span<const std::string_view> keys, char** states, GroupTable& backlog) {
  assert(keys.size() <= kBatchRows && size_ > 0 && sharedBits_ == 0 && backlog.slotCount_ == 0);
  backlog.partitions_.resize(kPartitions);
  fitTwoWords(keys) ? findOrAppendWith<2>(keys, states, backlog)
                    : findOrAppendWith<kShortKeyWords>(keys, states, backlog);
}

// Looks up keys of up to two words in one pass. A small table is all in cache, with most entries in their home slots.
void GroupTable::findOrAddAmongFew(std::span<const std::string_view> keys, char** states) {
  const auto* const slots = reinterpret_cast<const std::uint64_t*>(slots_.data());
  const unsigned shift = shift_;
  const std::size_t lastSlot = slotCount_ - 1;
  const std::size_t keyOffset = kWord + stateBytes_;
  const std::array<std::uint64_t, 4> secrets = secrets_;
  for (const std::string_view key : keys) {
    const std::uint64_t header = headerOf<2>(key, secrets);
    char* entry = entryIn(slots[header >> shift & lastSlot]);
    if (entry == nullptr || load<std::uint64_t>(entry) != header || !holdsKey<2>(entry + keyOffset, key)) [[unlikely]]
      entry = findOrAddOne(header, key);
    *states++ = entry + kWord;
  }
}

// Looks up keys in three passes, so that a whole batch's cache misses overlap: first on the slots, then on the entries.
template <std::size_t kWords>
void GroupTable::findOrAddWith(std::span<const std::string_view> keys, char** states) {
  auto* const slots = reinterpret_cast<std::uint64_t*>(slots_.data());
  const unsigned shift = shift_;
  const std::size_t lastSlot = slotCount_ - 1;
  const std::size_t keyOffset = kWord + stateBytes_;
  const std::array<std::uint64_t, 4> secrets = secrets_;
  char* const noEntry = slots_.data();  // Prefetching from null would cost a page table walk.
  PerRow<std::uint64_t> headers;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    headers[i] = headerOf<kWords>(keys[i], secrets);
    __builtin_prefetch(slots + (headers[i] >> shift & lastSlot));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::uint64_t tag = hashTagOf(headers[i]);
    const auto isOthers = [&](std::uint64_t slot) { return ((slot ^ tag) > kPointerMask) & (slot != 0); };
    // The first probe step is taken without a branch, since the branch could not be predicted.
    std::size_t at = headers[i] >> shift & lastSlot;
    at = (at + (isOthers(slots[at]) ? 1 : 0)) & lastSlot;
    while (isOthers(slots[at])) [[unlikely]] {
        at = (at + 1) & lastSlot;
      }
    states[i] = slots[at] != 0 ? entryIn(slots[at]) : noEntry;
    __builtin_prefetch(states[i]);
    __builtin_prefetch(states[i] + keyOffset + kWords * kWord - 1);
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    char* entry = states[i];
    if (entry == noEntry || load<std::uint64_t>(entry) != headers[i] || !holdsKey<kWords>(entry + keyOffset, keys[i]))
        [[unlikely]] {
      entry = findOrAddOne(headers[i], keys[i]);
    }
    states[i] = entry + kWord;
  }
}

// The processor cannot predict whether a key is found, so nothing here branches on that. Only a key's home slot is
// tried, which is where the common keys are.
template <std::size_t kWords>
void GroupTable::findOrAppendWith(std::span<const std::string_view> keys, char** states, GroupTable& backlog) {
  const auto* const slots = reinterpret_cast<const std::uint64_t*>(slots_.data());
  const unsigned shift = shift_;
  const std::size_t keyOffset = kWord + stateBytes_;
  const std::array<std::uint64_t, 4> secrets = secrets_;
  const std::uint64_t anyEntry = slotFor(0, anyEntry_);
  PerRow<std::uint64_t> headers;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    headers[i] = headerOf<kWords>(keys[i], secrets);
    __builtin_prefetch(slots + (headers[i] >> shift));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::uint64_t slot = slots[headers[i] >> shift];
    // Taking away the key's tag leaves a pointer only if the slot is in use and has that tag.
    const std::uint64_t isMiss = -std::uint64_t{(slot ^ hashTagOf(headers[i])) - 1 >= kPointerMask};
    states[i] = entryIn((slot & ~isMiss) | (anyEntry & isMiss));
    __builtin_prefetch(states[i]);
  }
  PerRow<Row> missing;
  std::size_t misses = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const char* const entry = states[i];
    const bool hasHeader = load<std::uint64_t>(entry) == headers[i];
    const bool isShort = kWords < kShortKeyWords || keys[i].size() <= kShortKey;
    missing[misses] = static_cast<Row>(i);
    misses += 1 - (hasHeader & ((isShort || hasHeader) && holdsKey<kWords>(entry + keyOffset, keys[i])));
    states[i] += kWord;
  }
  for (const Row i : std::span(missing).first(misses)) states[i] = backlog.add(headers[i], keys[i]) + kWord;
}

// The slow path, for a key that is new, was added earlier in this batch, or shares its hash tag with another key.
char* GroupTable::findOrAddOne(std::uint64_t header, std::string_view key) {
  auto* const slots = reinterpret_cast<std::uint64_t*>(slots_.data());
  std::size_t at = homeSlotOf(header);
  for (; slots[at] != 0; at = (at + 1) & (slotCount_ - 1)) {
    char* const entry = entryIn(slots[at]);
    if ((slots[at] ^ hashTagOf(header)) <= kPointerMask && load<std::uint64_t>(entry) == header &&
        holdsKey<kShortKeyWords>(entry + kWord + stateBytes_, key)) {
      return entry;
    }
  }
  char* const entry = add(header, key);
  slots[at] = slotFor(header, entry);
  return anyEntry_ = entry;
}

std::size_t GroupTable::bytesOfEntry(std::size_t keySize) const {
  return kWord + stateBytes_ + (keySize + kWord - 1) / kWord * kWord;
}

[[gnu::noinline]] void GroupTable::addBlock(Partition& partition, std::size_t size) {
  if (partition.start != nullptr) partition.fullBlocks.push_back(between(partition.start, partition.next));
  const std::size_t blockBytes =
      std::max(size, kFirstBlockBytes << std::min(partition.fullBlocks.size(), kMostBlockDoublings));
  partition.start = partition.next = arena_.allocate(blockBytes + kPadding);
  partition.end = partition.start + blockBytes;
}

[[gnu::always_inline]] inline char* GroupTable::add(std::uint64_t header, std::string_view key) {
  Partition& partition = partitions_[header >> (64 - kPartitionBits)];
  const std::size_t size = bytesOfEntry(key.size());
  if (size > between(partition.next, partition.end).size()) addBlock(partition, size);
  char* const entry = std::exchange(partition.next, partition.next + size);
  __builtin_prefetch(partition.next + kPadding, 1);
  store(entry, header);
  for (std::size_t at = 0; at < stateBytes_; at += 4 * kWord) std::memset(entry + kWord + at, 0, 4 * kWord);
  copyPadded(key, entry + kWord + stateBytes_);
  ++size_;
  entryBytes_ += size;
  return entry;
}

// The index is rebuilt from the entries, so the old index can be freed first. Entries are reinserted in the order in
// which they were added, which leaves the common keys, seen early, in their home slots.
void GroupTable::grow() {
  const bool isSmall = slotCount_ * kWord << sharedBits_ < Pages::kHugePage;
  const std::size_t count = std::max(kFirstSlotCount, slotCount_ * (isSmall ? 4 : 2));
  slots_ = Pages();
  slots_ = Pages(count * kWord, Pages::Content::kZeros);
  slotCount_ = count;
  shift_ = 64 - sharedBits_ - static_cast<unsigned>(std::countr_zero(count));
  partitions_.resize(kPartitions);
  auto* const slots = reinterpret_cast<std::uint64_t*>(slots_.data());
  for (std::size_t partition = 0; partition < kPartitions && size_ > 0; ++partition) {
    // A partition's slots are neighbours, so they are fetched in order before they are filled at random.
    const std::size_t first = homeSlotOf(partition << (64 - kPartitionBits));
    for (std::size_t at = 0; sharedBits_ == 0 && at < count / kPartitions; at += kPadding / kWord)
      __builtin_prefetch(slots + first + at, 1);
    for (const std::string_view block : blocks(partition)) {
      for (const char* entry = block.data(); entry != endOf(block);) {
        const auto header = load<std::uint64_t>(entry);
        std::size_t at = homeSlotOf(header);
        while (slots[at] != 0) at = (at + 1) & (count - 1);
        slots[at] = slotFor(header, entry);
        entry += bytesOfEntry(header & kSizeMask);
        __builtin_prefetch(entry + kKiB);
      }
    }
  }
}

std::size_t GroupTable::bytes() const { return arena_.bytes() + slots_.size() * (mayOverfill() ? 2 : 1); }

std::vector<std::string_view> GroupTable::blocks(std::size_t partition) const {
  if (size_ == 0 || partitions_[partition].start == nullptr) return {};
  std::vector<std::string_view> blocks = partitions_[partition].fullBlocks;
  blocks.push_back(between(partitions_[partition].start, partitions_[partition].next));
  return blocks;
}

void GroupTable::unpack(std::string_view& block, Groups& groups) const {
  const char* entry = block.data();
  std::size_t count = groups.size;
  for (; entry != endOf(block) && count < kBatchRows; ++count) {
    const std::size_t keySize = load<std::uint64_t>(entry) & kSizeMask;
    groups.states[count] = entry + kWord;
    groups.keys[count] = {entry + kWord + stateBytes_, keySize};
    entry += bytesOfEntry(keySize);
    __builtin_prefetch(entry + kKiB);
  }
  groups.size = count;
  block = between(entry, endOf(block));
}

void GroupTable::clear() {
  if (size_ == 0) return;
  std::fill_n(slots_.data(), slots_.size(), 0);
  for (Partition& partition : partitions_) {
    partition.start = partition.next = partition.end = nullptr;
    partition.fullBlocks.clear();
  }
  arena_.clear();
  size_ = entryBytes_ = 0;
}

void GroupTable::release() {
  slots_ = Pages();
  arena_ = Arena(kLargestSlab);
  partitions_.clear();
  slotCount_ = size_ = entryBytes_ = 0;
}

}  // namespace logmill

// A hash table from keys to blocks of aggregate state.
//
// An entry is a header (part of the hash, and the key's size), the state and the key. Entries never move, and lie in
// blocks by partition, so that partitions can be merged or spilled one by one. The index is open addressing over
// 8-byte slots, each a few more bits of the hash and a pointer.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/limits.h"
#include "base/pages.h"
#include "base/rows.h"

namespace logmill {

// At most one batch of groups. Each key is followed by padding.
struct Groups {
  std::size_t size = 0;
  Texts keys;
  PerRow<const char*> states;
};

// Returns a hash seed that no table has yet. Groups come out of a table in hash order. In another table with the same
// seed they would crowd into one end of its index while that is still small, and filling it would take quadratic time.
std::uint64_t newSeed();

// Not thread-safe, except that threads may read different partitions.
class GroupTable {
 public:
  static constexpr unsigned kPartitionBits = 7;
  static constexpr std::size_t kPartitions = std::size_t{1} << kPartitionBits;

  // Tables with the same seed put a key in the same partition. `stateBytes` is a multiple of 8. A table that only gets
  // keys whose partition numbers have the same first `sharedBits` bits must say so, as those cannot choose a slot.
  GroupTable(std::size_t stateBytes, std::uint64_t seed, unsigned sharedBits = 0);

  // Sets states[i] to the state of keys[i], which is all zeros if the key is new. Takes at most one batch of keys.
  void findOrAdd(std::span<const std::string_view> keys, char** states);
  // Like `findOrAdd`, but a key that is not found is appended to `backlog`, even if it is there already. The backlog
  // must have the same seed. It has no index, so it can only be read and emptied.
  void findOrAppend(std::span<const std::string_view> keys, char** states, GroupTable& backlog);

  // Returns the arena for data that states point to, which lives as long as the states. Allocate multiples of 8 bytes.
  Arena& arena() { return arena_; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t entryBytes() const { return entryBytes_; }
  // Returns the memory in use, including the growth of the index that the next batch could cause.
  [[nodiscard]] std::size_t bytes() const;

  // Returns a partition's entries as blocks of bytes. `unpack` can read a block even after it has been copied.
  [[nodiscard]] std::vector<std::string_view> blocks(std::size_t partition) const;
  // Moves entries from the front of `block` to `groups`, until the block is empty or `groups` is full.
  void unpack(std::string_view& block, Groups& groups) const;

  // Empties the table, but keeps the memory of its index for a similar number of keys.
  void clear();
  // Empties the table and frees its memory.
  void release();

 private:
  // There may be hundreds of tables, and the unused part of each one's newest slab is resident.
  static constexpr std::size_t kLargestSlab = 256 * kKiB;

  struct Partition {
    char* next = nullptr;
    char* end = nullptr;
    char* start = nullptr;
    std::vector<std::string_view> fullBlocks;
  };

  void findOrAddAmongFew(std::span<const std::string_view> keys, char** states);
  template <std::size_t kWords>
  void findOrAddWith(std::span<const std::string_view> keys, char** states);
  template <std::size_t kWords>
  void findOrAppendWith(std::span<const std::string_view> keys, char** states, GroupTable& backlog);
  char* findOrAddOne(std::uint64_t header, std::string_view key);
  char* add(std::uint64_t header, std::string_view key);
  void addBlock(Partition& partition, std::size_t size);
  void grow();
  [[nodiscard]] std::size_t bytesOfEntry(std::size_t keySize) const;
  [[nodiscard]] std::size_t homeSlotOf(std::uint64_t header) const { return header >> shift_ & (slotCount_ - 1); }
  [[nodiscard]] bool mayOverfill() const { return 2 * (size_ + kBatchRows) > slotCount_; }

  std::size_t stateBytes_;
  unsigned sharedBits_;
  std::array<std::uint64_t, 4> secrets_;
  Pages slots_;
  std::size_t slotCount_ = 0;
  unsigned shift_ = 0;
  std::size_t size_ = 0;
  std::size_t entryBytes_ = 0;
  char* anyEntry_ = nullptr;  // Stands in for an empty slot, so that a lookup need not branch on it.
  Arena arena_{kLargestSlab};
  std::vector<Partition> partitions_;
};

}  // namespace logmill

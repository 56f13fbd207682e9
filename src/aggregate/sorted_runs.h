// Sorts records in memory by the bytes of their keys, and merges sorted runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/spill_file.h"
#include "base/bytes.h"

namespace logmill {

// Points to a record laid out as the key's size, the payload's size, the key and the payload. Padding follows it.
struct SortRecord {
  static constexpr std::size_t kSizesBytes = 2 * sizeof(std::uint32_t);

  const char* data = nullptr;

  // Starts a record, and returns where its key goes.
  static char* putSizes(std::size_t keySize, std::size_t payloadSize, char* to) {
    store(to, static_cast<std::uint32_t>(keySize));
    store(to + sizeof(std::uint32_t), static_cast<std::uint32_t>(payloadSize));
    return to + kSizesBytes;
  }

  [[nodiscard]] std::string_view key() const { return {data + kSizesBytes, load<std::uint32_t>(data)}; }
  [[nodiscard]] std::string_view payload() const {
    return {data + kSizesBytes + key().size(), load<std::uint32_t>(data + sizeof(std::uint32_t))};
  }
  [[nodiscard]] std::string_view whole() const { return {data, kSizesBytes + key().size() + payload().size()}; }
};

// Returns the key's eight bytes from `offset` as a number that sorts as they do. Bytes past the key's end are zero.
inline std::uint64_t wordAt(std::string_view key, std::size_t offset) {
  if (key.size() <= offset) return 0;
  const std::uint64_t word = __builtin_bswap64(load<std::uint64_t>(key.data() + offset));
  return key.size() - offset >= 8 ? word : word & ~(~std::uint64_t{0} >> 8 * (key.size() - offset));
}

// A record with 16 bytes of its key held inline, so that most comparisons need not follow the pointer.
struct SortEntry {
  std::uint64_t high = UINT64_MAX;
  std::uint64_t low = UINT64_MAX;
  SortRecord record{};  // An entry without a record sorts after all others.

  // Makes the entry for a record. Its inline bytes are those of the key from `offset` on.
  static SortEntry of(SortRecord record, std::size_t offset = 0) {
    return {wordAt(record.key(), offset), wordAt(record.key(), offset + 8), record};
  }

  [[nodiscard]] Uint128 start() const { return Uint128{high} << 64 | low; }

  bool operator<(const SortEntry& other) const {
    if (start() != other.start()) [[likely]] {
      return start() < other.start();
    }
    return record.data != nullptr && (other.record.data == nullptr || record.key() < other.record.key());
  }
};

void sortEntries(std::span<SortEntry> items);

// Reads records in order, from sorted entries in memory or from a run on disk.
class RunReader {
 public:
  static constexpr std::size_t kBufferBytes = std::size_t{64} << 10;

  explicit RunReader(std::span<const SortEntry> items) : items_(items) {}
  RunReader(const SpillFile& file, SpillFile::Range run) : file_(&file), run_(run) {}

  // Returns the next entry, which is valid until the next call. At the end, returns an entry without a record.
  SortEntry next();
  // Takes up to `most` of the entries that are in memory.
  std::span<const SortEntry> take(std::size_t most) {
    const std::size_t count = std::min(most, items_.size());
    return std::exchange(items_, items_.subspan(count)).first(count);
  }

 private:
  // Reads from disk until the buffer holds at least `size` unread bytes.
  void fillBuffer(std::size_t size);

  std::span<const SortEntry> items_;
  const SpillFile* file_ = nullptr;
  SpillFile::Range run_;
  std::string buffer_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

// Merges the records of one or more readers into a single sorted sequence.
class Merger {
 public:
  explicit Merger(std::vector<RunReader> readers);

  [[nodiscard]] bool isDone() const { return front().data == nullptr; }
  // Returns the smallest remaining record, which is valid until `pop`.
  [[nodiscard]] SortRecord front() const { return heads_[winner_].record; }
  void pop();
  // Pops as many records as fit, and returns their number. All readers must read from memory.
  std::size_t popInto(std::span<SortRecord> records);

 private:
  std::size_t play(std::size_t node);

  std::vector<RunReader> readers_;
  std::vector<SortEntry> heads_;
  std::vector<std::size_t> losers_;
  std::size_t winner_ = 0;
};

}  // namespace logmill

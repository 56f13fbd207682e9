// Sorts records in memory by the bytes of their keys, and merges sorted runs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/spill_file.h"
#include "base/bytes.h"

namespace logmill {

// Points to a record laid out as the key's size, the payload's size, the key and the payload. Padding follows it.
struct SortRecord {
  static constexpr std::size_t kSizesBytes = 2 * sizeof(std::uint32_t);

  const char* data = nullptr;

  [[nodiscard]] std::string_view key() const { return {data + kSizesBytes, load<std::uint32_t>(data)}; }
  [[nodiscard]] std::string_view payload() const {
    return {data + kSizesBytes + key().size(), load<std::uint32_t>(data + sizeof(std::uint32_t))};
  }
  [[nodiscard]] std::string_view whole() const { return {data, kSizesBytes + key().size() + payload().size()}; }
};

// A record with 16 bytes of its key held inline, so that most comparisons need not follow the pointer.
struct SortEntry {
  std::uint64_t high = UINT64_MAX;
  std::uint64_t low = UINT64_MAX;
  SortRecord record{};  // An entry without a record sorts after all others.

  // Makes the entry for a record. Its inline bytes are those of the key from `offset` on.
  static SortEntry of(SortRecord record, std::size_t offset = 0);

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

 private:
  void hold(std::size_t size);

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

 private:
  std::size_t play(std::size_t node);

  std::vector<RunReader> readers_;
  std::vector<SortEntry> heads_;
  std::vector<std::size_t> losers_;
  std::size_t winner_ = 0;
};

}  // namespace logmill

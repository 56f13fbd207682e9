// The index lets a run skip the blocks in which no record can pass its filter, and count their lines as if it had read
// them. Runs fill it as they read: with each block's times, and with a Bloom filter of a tested value for each archive.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "index/block_summary.h"
#include "index/bloom_filter.h"
#include "index/entry.h"
#include "index/index_store.h"
#include "index/value_test.h"
#include "input/line_reader.h"
#include "input/paths.h"
#include "input/split.h"
#include "value/calendar.h"

namespace logmill {

// What a run asks of the index.
struct IndexQuery {
  // Holds everything besides a file and its format that decides its records, their times and their early drops.
  std::string identity{};
  bool dependsOnPath = false;  // The records depend on the file's name too.
  bool readsTimes = false;
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  std::optional<Bucket> earlier{};   // The records of this time range are wanted too.
  std::uint64_t contextRecords = 0;  // This many records on each side of a wanted one are wanted too.
  std::vector<ValueTest> valueTests{};
  bool needsDroppedLines = false;   // A block with a dropped line must be read.
  std::size_t mostFilterBytes = 0;  // The memory for the Bloom filters of one archive while it is read.
  // If a log below this size has grown, it is read again from its start. That is quick, and it catches the edits that
  // the sampled hash would miss.
  std::uint64_t leastExtendedBytes = 0;
};

// How a run's query is bound to a file's format.
struct FormatBinding {
  std::uint64_t formatHash = 0;
  std::size_t columnsNeeded = 0;
  bool isSearched = false;                // Only the records that hold a certain text are parsed.
  std::vector<std::size_t> valueTests{};  // The numbers of the query's tests whose subjects can have a Bloom filter.
};

// The index's part in reading one file. One thread at a time may use it, except that any may call `addValues`, and the
// thread that calls `add` need not be the one that is reading.
class FileIndex {
 public:
  // If blocks can be skipped from this offset on, returns their combined summary, up to the next block to be read.
  std::optional<BlockSummary> skipFrom(std::uint64_t offset);
  // Whether the summary that `skipFrom` has returned reaches the end of the file.
  [[nodiscard]] bool hasSkippedRest() const { return hasSkippedRest_; }
  // Returns the first offset after this one at which one known block ends and another begins.
  [[nodiscard]] std::optional<std::uint64_t> boundaryAfter(std::uint64_t offset) const;
  // Makes `Index::close` discard the file's entry. Call it if the known blocks turn out to be wrong.
  void distrust() { isDistrusted_ = true; }

  // Whether `add` must get the summary of the chunk that ends there.
  [[nodiscard]] bool wantsChunk(std::uint64_t end) const {
    return wantedFrom_ && (*wantedFrom_ == 0 || end > *wantedFrom_);
  }
  [[nodiscard]] bool wantsTimes() const { return wantsTimes_; }
  // The numbers of the tests for which `addValues` must get the hashes of each such chunk.
  [[nodiscard]] const std::vector<std::size_t>& wantedTests() const { return wantedTests_; }
  // Call this for the chunks in order. `endsBlock` says that what follows does not depend on the chunk.
  void add(const BlockSummary& chunk, bool endsBlock);
  // `place` is the test's place in `wantedTests`.
  void addValues(std::size_t place, std::span<const std::uint64_t> hashes);

 private:
  friend class Index;

  IndexEntry entry_;             // Its blocks are the known ones, and do not change while the file is read.
  std::vector<bool> isSkipped_;  // One for each of those blocks.
  bool knowsEnd_ = false;        // The known blocks are all of the file.
  bool hasSkippedRest_ = false;
  bool isDistrusted_ = false;

  std::optional<std::uint64_t> wantedFrom_;
  bool wantsTimes_ = false;
  std::vector<BlockSummary> newBlocks_;
  bool isInBlock_ = false;
  std::vector<std::size_t> wantedTests_;
  std::mutex filtersMutex_;
  std::vector<BloomFilter> filters_;  // One for each wanted test.
};

// Thread-safe, as long as only one thread at a time deals with each file. Files are numbered as the splits are.
class Index {
 public:
  // Looks up all of the files at once, so that other processes need not wait for this run. The splits must be of whole
  // files, and must outlive the index.
  Index(IndexQuery query, std::span<const Split> splits);

  // Returns the hash of the file's format, if that is known without opening the file.
  [[nodiscard]] std::optional<std::uint64_t> knownFormatOf(std::size_t file) const;
  // If no block of such a file need be read, returns the summary of all. Its `end` is the number of all its bytes.
  std::optional<BlockSummary> skipUnopened(std::size_t file, const FormatBinding& binding);
  // Returns null if the index has no part in reading the file.
  std::unique_ptr<FileIndex> open(std::size_t file, const LineReader& reader, const FormatBinding& binding,
                                  bool needsOpening);
  // Keeps what has been learned of a file that was read to its end.
  void close(std::size_t file, FileIndex& index, const LineReader& reader);
  // Writes what has been kept to the store.
  void flush();

  // Returns the splits of which some block was skipped. No file may be open.
  [[nodiscard]] std::vector<Split> skippedSplits() const;

 private:
  // What the store had on a file.
  struct Known {
    std::optional<IndexEntry> entry{};
    bool isRuledOut = false;              // A Bloom filter shows that no record passes.
    std::vector<std::size_t> filtered{};  // The numbers of the tests that have a Bloom filter.
    bool wasSkipped = false;
  };

  [[nodiscard]] IndexStore::Key keyOf(const InputPath& file, std::optional<std::size_t> test) const;
  void lookUp(const InputPath& file, const IndexStore::Find& find, Known& known);
  [[nodiscard]] std::vector<bool> skippedBlocksOf(const Known& known, const FormatBinding& binding,
                                                  bool hasGrown) const;
  void keep(IndexStore::Row row);

  IndexQuery query_;
  std::span<const Split> splits_;
  std::int64_t clock_ = fileSystemClock();
  std::vector<std::uint64_t> hashes_;  // The hash of the query's identity with each test, and then by itself.
  std::vector<Known> known_;

  std::mutex mutex_;  // Guards the next three members.
  IndexStore store_;
  std::vector<IndexStore::Row> pending_;
  std::size_t pendingBytes_ = 0;
};

}  // namespace logmill

// An entry is what the index keeps about one file. A file has an entry for each set of options that it was read with.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "index/block_summary.h"
#include "index/bloom_filter.h"

namespace logmill {

// The state of a file when it was read, by which a later change is noticed.
struct FileStamp {
  std::uint64_t size = 0;
  std::int64_t modifiedNanoseconds = 0;
  std::int64_t changedNanoseconds = 0;  // The inode's own time, which no program can set back.
  std::uint32_t pathHash = 0;
  std::uint64_t sampleHash = 0;  // Covers both ends of the stored bytes, and evenly spaced pieces between them.
  // False if the file changed so shortly before it was read that another change could have been given the same times.
  bool isSettled = false;

  // `clock` is the value of `fileSystemClock` before the first byte of the file was read.
  static FileStamp of(const File& file, const struct stat& status, std::string_view path, std::int64_t clock);

  // Whether nothing at all has happened to the file.
  [[nodiscard]] bool isUnchanged(const struct stat& status) const;
  // Whether the file has another path, and shows no other change but the one that renaming it makes.
  [[nodiscard]] bool mayBeRenamed(const struct stat& status, std::string_view path) const;
  // Whether the file still has the sampled bytes in their places.
  [[nodiscard]] bool matchesSample(const File& file) const;
};

// Returns the time in nanoseconds that a file would get if it were changed now. It advances in ticks of milliseconds.
std::int64_t fileSystemClock();

struct IndexEntry {
  FileStamp stamp{};
  std::uint64_t formatHash = 0;
  std::size_t columnsNeeded = 0;  // A record with fewer columns was counted as dropped.
  bool isCompressed = false;
  bool isExtensible = false;       // More text may be appended without a change to the blocks before the last.
  bool needsOpening = false;       // Its format may depend on the query, or has a note for the user.
  std::uint64_t skippedBytes = 0;  // The number of bytes before the text's offset 0.
  std::vector<BlockSummary> blocks{};
  std::optional<BloomFilter> values{};

  // Removes the blocks that may be different now that the file has grown.
  void keepUnchangedBlocks(const struct stat& status);

  [[nodiscard]] std::string encode() const;
  // Throws DamagedBytes, also for an entry with no blocks.
  static IndexEntry decode(std::string_view bytes);
};

}  // namespace logmill

#include "index/index.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "input/log_name.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// A file's entries may take at most 1% of the size of its text, so its newest Bloom filters get a little less.
constexpr std::uint64_t kTextForEachByteOfEntries = 105;
constexpr std::uint64_t kTextForEachByteOfFilters = 125;
// Below this size an entry is mostly overhead, which no smaller filter could save.
constexpr std::uint64_t kLeastBytesOfEntries = 2 * kKiB;
constexpr std::size_t kMostPendingBytes = 4 * kMiB;

BlockSummary sumOf(std::span<const BlockSummary> blocks) {
  BlockSummary sum;
  for (const BlockSummary& block : blocks) sum.append(block);
  return sum;
}

// A query that needs fewer columns drops the same lines, unless some were too short for the entry's query.
bool suits(const IndexEntry& entry, const FormatBinding& binding) {
  const auto hasShortLines = [](const BlockSummary& block) {
    return block.dropped[indexOf(Verdict::kTooFewFields)] > 0;
  };
  return entry.formatHash == binding.formatHash &&
         (binding.columnsNeeded == entry.columnsNeeded ||
          (binding.columnsNeeded < entry.columnsNeeded && std::ranges::none_of(entry.blocks, hasShortLines)));
}

}  // namespace

std::optional<BlockSummary> FileIndex::skipFrom(std::uint64_t offset) {
  const std::span<const BlockSummary> blocks = entry_.blocks;
  const auto first =
      static_cast<std::size_t>(std::ranges::upper_bound(blocks, offset, {}, &BlockSummary::end) - blocks.begin());
  if (offset != (first == 0 ? 0 : blocks[first - 1].end)) return std::nullopt;
  std::size_t end = first;
  while (end < blocks.size() && isSkipped_[end]) ++end;
  if (end == first) return std::nullopt;
  hasSkippedRest_ = knowsEnd_ && end == blocks.size();
  return sumOf(blocks.subspan(first, end - first));
}

std::optional<std::uint64_t> FileIndex::boundaryAfter(std::uint64_t offset) const {
  const std::vector<BlockSummary>& blocks = entry_.blocks;
  const auto block = std::ranges::upper_bound(blocks, offset, {}, &BlockSummary::end);
  const bool isBoundary = block != blocks.end() && !(knowsEnd_ && block->end == blocks.back().end);
  return isBoundary ? std::optional(block->end) : std::nullopt;
}

// A chunk that has no bytes of its own belongs to the block above it, so that an offset is the start of only one block.
void FileIndex::add(const BlockSummary& chunk, bool endsBlock) {
  if (newBlocks_.empty() || (!isInBlock_ && chunk.end > newBlocks_.back().end)) newBlocks_.emplace_back();
  newBlocks_.back().append(chunk);
  isInBlock_ = !endsBlock;
}

void FileIndex::addValues(std::size_t place, std::span<const std::uint64_t> hashes) {
  const std::lock_guard lock(filtersMutex_);
  filters_[place].add(hashes);
}

Index::Index(IndexQuery query, std::span<const Split> splits)
    : query_(std::move(query)), splits_(splits), known_(splits.size()) {
  const std::uint64_t ofIdentity = checksum(query_.identity);
  for (const ValueTest& test : query_.valueTests) hashes_.push_back(checksum(test.identity(), ofIdentity));
  hashes_.push_back(ofIdentity);
  store_.read([this](const IndexStore::Find& find) {
    for (std::size_t file = 0; file < splits_.size(); ++file) {
      if (!splits_[file].file.isStream()) lookUp(splits_[file].file, find, known_[file]);
    }
  });
}

// A folder such as dt=2024-03-01 gives a field, which may hold the time.
IndexStore::Key Index::keyOf(const InputPath& file, std::optional<std::size_t> test) const {
  const std::string_view folder = folderOf(file.path);
  const std::string_view name = query_.dependsOnPath ? file.path : (contains(folder, "=") ? folder : "");
  return {file.status.st_ino, checksum(name, hashes_[test.value_or(hashes_.size() - 1)] + file.status.st_dev)};
}

void Index::lookUp(const InputPath& file, const IndexStore::Find& find, Known& known) {
  const auto entryFor = [&](std::optional<std::size_t> test) -> std::optional<IndexEntry> {
    try {
      const std::optional<std::string_view> bytes = find(keyOf(file, test));
      if (!bytes) return std::nullopt;
      IndexEntry entry = IndexEntry::decode(*bytes);
      if (!entry.stamp.mayBeRenamed(file.status, file.path)) return entry;
      const FileStamp stamp = FileStamp::of(File::openInput(file.path), file.status, file.path, clock_);
      if (stamp.sampleHash != entry.stamp.sampleHash) return std::nullopt;
      // The file is settled, because any change to its text would have given it a later modification time.
      entry.stamp = stamp;
      entry.stamp.isSettled = true;
      if (stamp.isSettled && pendingBytes_ < 16 * kMostPendingBytes)
        pendingBytes_ += pending_.emplace_back(IndexStore::Row{keyOf(file, test), entry.encode()}).value.size();
      return entry;
    } catch (const DamagedBytes&) {
      return std::nullopt;
    } catch (const Error&) {
      return std::nullopt;  // The run reports the error when it comes to that file.
    }
  };
  if (query_.readsTimes) known.entry = entryFor(std::nullopt);
  for (std::size_t test = 0; test < query_.valueTests.size() && !known.isRuledOut; ++test) {
    std::optional<IndexEntry> entry = entryFor(test);
    if (!entry || !entry->values || !entry->stamp.isUnchanged(file.status)) continue;
    known.filtered.push_back(test);
    known.isRuledOut = !query_.valueTests[test].mayPassIn(*entry->values);
    entry->values.reset();
    if (known.isRuledOut) known.entry = std::move(entry);
  }
}

std::optional<std::uint64_t> Index::knownFormatOf(std::size_t file) const {
  const std::optional<IndexEntry>& entry = known_[file].entry;
  const bool isKnown = entry && !entry->needsOpening && entry->stamp.isUnchanged(splits_[file].file.status);
  return isKnown ? std::optional(entry->formatHash) : std::nullopt;
}

// With a search, a bad line counts as dropped only if it holds the text that is searched for, which the index cannot
// know. So in a plain file, a block with dropped lines is read. In an archive that would be slow, so all lines of the
// block count as filtered, unless drops are common.
std::vector<bool> Index::skippedBlocksOf(const Known& known, const FormatBinding& binding, bool hasGrown) const {
  constexpr std::uint64_t kLinesForEachRareDrop = 20;
  if (!known.entry) return {};
  const IndexEntry& entry = *known.entry;
  const BlockSummary all = sumOf(entry.blocks);
  const bool areDropsRare = all.droppedLines() * kLinesForEachRareDrop <= all.lines;
  const bool allowsDrops = !query_.needsDroppedLines && (!binding.isSearched || (entry.isCompressed && areDropsRare));
  std::vector<bool> isSkipped;
  for (const BlockSummary& block : entry.blocks) {
    const auto misses = [&block](std::optional<Instant> since, std::optional<Instant> until) {
      return (since && block.latest < secondsOf(*since)) || (until && block.earliest >= secondsOf(*until));
    };
    const bool isOutside =
        misses(query_.since, query_.until) && (!query_.earlier || misses(query_.earlier->start, query_.earlier->end));
    isSkipped.push_back((isOutside || known.isRuledOut) && !block.mustBeRead &&
                        (allowsDrops || block.droppedLines() == 0));
  }

  // The context of a record may lie in the blocks on either side of its own.
  const std::vector<bool> isUnwanted = isSkipped;
  for (const bool isBackwards : {false, true}) {
    std::uint64_t wanted = isBackwards && hasGrown ? query_.contextRecords : 0;
    for (std::size_t step = 0; step < isSkipped.size(); ++step) {
      const std::size_t block = isBackwards ? isSkipped.size() - 1 - step : step;
      if (wanted > 0) isSkipped[block] = false;
      wanted = isUnwanted[block] ? wanted - std::min(wanted, entry.blocks[block].records) : query_.contextRecords;
    }
  }
  return isSkipped;
}

std::optional<BlockSummary> Index::skipUnopened(std::size_t file, const FormatBinding& binding) {
  Known& known = known_[file];
  if (!known.entry || !suits(*known.entry, binding)) return std::nullopt;
  if (std::ranges::count(skippedBlocksOf(known, binding, /*hasGrown=*/false), false) > 0) return std::nullopt;
  BlockSummary all = sumOf(known.entry->blocks);
  all.end += known.entry->skippedBytes;
  known = {.wasSkipped = true};
  return all;
}

std::unique_ptr<FileIndex> Index::open(std::size_t file, const LineReader& reader, const FormatBinding& binding,
                                       bool needsOpening) {
  const InputPath& listed = splits_[file].file;
  const struct stat& status = reader.status();
  if (listed.isStream() || !sameFile(status, listed.status)) return nullptr;
  const auto size = static_cast<std::uint64_t>(status.st_size);
  Known known = std::exchange(known_[file], {});
  auto index = std::make_unique<FileIndex>();
  const bool isSuitable = known.entry && suits(*known.entry, binding);
  if (isSuitable && known.entry->stamp.isUnchanged(status)) {
    index->knowsEnd_ = true;
  } else if (isSuitable && known.entry->isExtensible && size > known.entry->stamp.size &&
             known.entry->stamp.matchesSample(reader.file())) {
    known.entry->keepUnchangedBlocks(status);
  } else if (known.entry) {
    known = {};
  }
  index->isSkipped_ = skippedBlocksOf(known, binding, /*hasGrown=*/!index->knowsEnd_);
  for (std::size_t block = 0; known.entry && block < index->isSkipped_.size(); ++block) {
    const BlockSummary& summary = known.entry->blocks[block];
    known_[file].wasSkipped |= index->isSkipped_[block] && summary.lines > summary.preambleLines;
  }

  if (reader.isCompressed() && !known_[file].wasSkipped) {
    for (const std::size_t test : binding.valueTests) {
      if (std::ranges::count(known.filtered, test) == 0) index->wantedTests_.push_back(test);
    }
  }
  // A filter starts large enough for a new value in every 16 bytes of the archive, and shrinks at the end.
  for (std::size_t count = index->wantedTests_.size(), place = 0; place < count; ++place)
    index->filters_.emplace_back(std::min(size / 4, query_.mostFilterBytes / count));
  IndexEntry& entry = index->entry_;
  entry = {.formatHash = binding.formatHash,
           .columnsNeeded = binding.columnsNeeded,
           .isCompressed = reader.isCompressed(),
           .isExtensible = reader.encodings().empty() && size >= query_.leastExtendedBytes,
           .needsOpening = needsOpening,
           .skippedBytes = reader.skippedBytes()};
  if (known.entry && index->wantedTests_.empty()) entry.blocks = std::move(known.entry->blocks);

  // To parse every line of a plain file would take several times as long as to search it.
  const bool wantsTimes = query_.readsTimes && !index->knowsEnd_ && (!binding.isSearched || reader.isCompressed());
  if (wantsTimes || !index->wantedTests_.empty())
    index->wantedFrom_ = entry.blocks.empty() ? 0 : entry.blocks.back().end;
  index->wantsTimes_ = query_.readsTimes;
  return index->wantedFrom_ || known_[file].wasSkipped ? std::move(index) : nullptr;
}

void Index::close(std::size_t file, FileIndex& index, const LineReader& reader) {
  const InputPath& listed = splits_[file].file;
  if (index.isDistrusted_) return keep({keyOf(listed, std::nullopt), IndexEntry().encode()});
  if (index.newBlocks_.empty()) return;
  IndexEntry& entry = index.entry_;
  entry.stamp = FileStamp::of(reader.file(), reader.status(), listed.path, clock_);
  if (!entry.stamp.isSettled && !entry.isExtensible) return;
  std::ranges::move(index.newBlocks_, std::back_inserter(entry.blocks));
  const std::uint64_t textBytes = entry.blocks.back().end;
  for (std::size_t place = 0; place < index.filters_.size(); ++place) {
    BloomFilter& filter = entry.values.emplace(std::move(index.filters_[place]));
    filter.shrink(textBytes / kTextForEachByteOfFilters / index.filters_.size());
    std::string value = entry.encode();
    const bool isLarge = value.size() > kLeastBytesOfEntries / 8;
    const std::uint64_t most =
        std::max({textBytes / kTextForEachByteOfEntries, kLeastBytesOfEntries, std::uint64_t{value.size()}});
    keep({keyOf(listed, index.wantedTests_[place]), std::move(value), isLarge ? most : 0});
  }
  entry.values.reset();
  if (query_.readsTimes) keep({keyOf(listed, std::nullopt), entry.encode()});
}

void Index::keep(IndexStore::Row row) {
  std::unique_lock lock(mutex_);
  pendingBytes_ += sizeof row + row.value.size();
  pending_.push_back(std::move(row));
  if (pendingBytes_ < kMostPendingBytes) return;
  lock.unlock();
  flush();
}

void Index::flush() {
  const std::lock_guard lock(mutex_);
  store_.write(std::exchange(pending_, {}));
  pendingBytes_ = 0;
}

std::vector<Split> Index::skippedSplits() const {
  std::vector<Split> splits;
  for (std::size_t file = 0; file < splits_.size(); ++file) {
    if (known_[file].wasSkipped) splits.push_back(splits_[file]);
  }
  return splits;
}

}  // namespace logmill

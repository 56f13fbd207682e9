#include "index/entry.h"

#include <algorithm>
#include <ctime>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

std::int64_t nanosecondsOf(const timespec& time) {
  constexpr std::int64_t kMostSeconds = INT64_MAX / kNanosPerSecond - 1;
  return std::clamp<std::int64_t>(time.tv_sec, -kMostSeconds, kMostSeconds) * kNanosPerSecond + time.tv_nsec;
}

std::uint32_t hashOfPath(std::string_view path) { return static_cast<std::uint32_t>(checksum(path)); }

std::uint64_t sampleHashOf(const File& file, std::uint64_t size) {
  constexpr std::uint64_t kPieceBytes = 4 * kKiB;
  const std::uint64_t gaps = std::min<std::uint64_t>(size / kMiB + (size > kPieceBytes ? 1 : 0), 16);
  std::string piece(std::min(size, kPieceBytes), '\0');
  std::uint64_t hash = 0;
  for (std::uint64_t i = 0; i <= gaps; ++i) {
    const std::uint64_t offset = i == gaps ? size - piece.size() : (size - piece.size()) / gaps * i;
    hash = checksum({piece.data(), file.readAt(piece.data(), piece.size(), offset)}, hash);
  }
  return hash;
}

}  // namespace

std::int64_t fileSystemClock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanosecondsOf(now);
}

// A time with no fraction is likely to come from a file system that counts in whole seconds, or in twos as FAT does.
FileStamp FileStamp::of(const File& file, const struct stat& status, std::string_view path, std::int64_t clock) {
  const auto size = static_cast<std::uint64_t>(status.st_size);
  const std::int64_t changed = nanosecondsOf(status.st_ctim);
  const std::int64_t tick = status.st_ctim.tv_nsec == 0 ? 2 * kNanosPerSecond : 0;
  return {
      size, nanosecondsOf(status.st_mtim), changed, hashOfPath(path), sampleHashOf(file, size), changed < clock - tick};
}

bool FileStamp::isUnchanged(const struct stat& status) const {
  return isSettled && size == static_cast<std::uint64_t>(status.st_size) &&
         modifiedNanoseconds == nanosecondsOf(status.st_mtim) && changedNanoseconds == nanosecondsOf(status.st_ctim);
}

bool FileStamp::mayBeRenamed(const struct stat& status, std::string_view path) const {
  return isSettled && size == static_cast<std::uint64_t>(status.st_size) && pathHash != hashOfPath(path) &&
         modifiedNanoseconds == nanosecondsOf(status.st_mtim) && changedNanoseconds != nanosecondsOf(status.st_ctim);
}

bool FileStamp::matchesSample(const File& file) const { return sampleHashOf(file, size) == sampleHash; }

// The last block may have ended in the middle of a record. A time with no year is taken to be in the year before the
// file was last modified, so it moves once it is nearly a year older than that.
void IndexEntry::keepUnchangedBlocks(const struct stat& status) {
  constexpr std::int64_t kNearlyAYear = std::int64_t{360} * 24 * 3600;
  const bool wentBack = nanosecondsOf(status.st_mtim) < stamp.modifiedNanoseconds;
  const auto mayDiffer = [&](const BlockSummary& block) {
    const bool mayMove = wentBack || block.earliest < wholeDecimal(status.st_mtime) - wholeDecimal(kNearlyAYear);
    return skippedBytes + block.end >= stamp.size || (block.hasAssumedYear && block.knowsTimes() && mayMove);
  };
  blocks.erase(std::find_if(blocks.begin(), blocks.end() - 1, mayDiffer), blocks.end());
}

std::string IndexEntry::encode() const {
  std::string out;
  appendVarint(out, stamp.size);
  appendFixed(out, stamp.modifiedNanoseconds);
  appendFixed(out, stamp.changedNanoseconds);
  appendFixed(out, stamp.pathHash);
  appendFixed(out, stamp.sampleHash);
  appendFixed(out, formatHash);
  appendVarint(out,
               (stamp.isSettled ? 1 : 0) + (isCompressed ? 2 : 0) + (isExtensible ? 4 : 0) + (needsOpening ? 8 : 0));
  appendVarint(out, columnsNeeded);
  appendVarint(out, skippedBytes);
  appendVarint(out, blocks.size());
  for (const BlockSummary& block : blocks) block.encode(out);
  if (values) values->encode(out);
  return out;
}

IndexEntry IndexEntry::decode(std::string_view bytes) {
  ByteReader reader(bytes);
  IndexEntry entry;
  entry.stamp = {reader.varint(), reader.fixed<std::int64_t>(), reader.fixed<std::int64_t>(),
                 reader.fixed<std::uint32_t>(), reader.fixed<std::uint64_t>()};
  entry.formatHash = reader.fixed<std::uint64_t>();
  const std::uint64_t flags = reader.varint();
  entry.stamp.isSettled = (flags & 1) != 0;
  entry.isCompressed = (flags & 2) != 0;
  entry.isExtensible = (flags & 4) != 0;
  entry.needsOpening = (flags & 8) != 0;
  entry.columnsNeeded = reader.varint();
  entry.skippedBytes = reader.varint();
  for (std::uint64_t count = reader.varint(); count > 0; --count) entry.blocks.push_back(BlockSummary::decode(reader));
  if (!reader.done()) entry.values = BloomFilter::decode(reader);
  if (entry.blocks.empty() || !reader.done() || !std::ranges::is_sorted(entry.blocks, {}, &BlockSummary::end))
    throw DamagedBytes();
  return entry;
}

}  // namespace logmill

#include "aggregate/sorted_runs.h"

#include <pdqsort.h>

#include <array>

#include "base/limits.h"

namespace logmill {
namespace {

constexpr std::size_t kLookAhead = 8;

// Logs are mostly in time order, so a series often consists of a few sorted runs, which are merged and not sorted.
void sortByInlineBytes(std::span<SortEntry> items) {
  constexpr std::size_t kMostRuns = 32;
  constexpr std::size_t kShortestMeanRun = 8;
  constexpr std::size_t kMostToMerge = 1 << 20;  // A merge needs a buffer that no budget counts.
  const auto startsLower = [](const SortEntry& a, const SortEntry& b) { return a.start() < b.start(); };
  const std::size_t most =
      items.size() > kMostToMerge ? 1 : std::clamp<std::size_t>(items.size() / kShortestMeanRun, 1, kMostRuns);
  SortEntry* const end = items.data() + items.size();
  std::array<SortEntry*, kMostRuns + 1> starts;
  std::size_t runs = 0;
  for (starts[0] = items.data(); runs < most && starts[runs] != end; ++runs)
    starts[runs + 1] = std::is_sorted_until(starts[runs], end, startsLower);
  if (starts[runs] != end) return pdqsort_branchless(items.begin(), items.end(), startsLower);
  for (std::size_t width = 1; width < runs; width *= 2) {
    for (std::size_t run = 0; run + width < runs; run += 2 * width)
      std::inplace_merge(starts[run], starts[run + width], starts[std::min(run + 2 * width, runs)], startsLower);
  }
}

// Sorts entries whose keys agree before `offset`, and whose inline bytes start there. Entries that tie are sorted again
// by their next 16 bytes, so a record is fetched once for each 16 bytes that it shares, not once for each comparison.
void sortFrom(std::size_t offset, std::span<SortEntry> items) {
  constexpr std::size_t kFewestToFetch = 4;
  constexpr std::size_t kFarthestOffset = 512;
  sortByInlineBytes(items);
  offset += sizeof(Uint128);
  std::size_t fetched = 0;
  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    const SortEntry same = items[first];
    while (end < items.size() && items[end].start() == same.start()) ++end;
    const std::span<SortEntry> ties = items.subspan(first, end - first);
    if (ties.size() == 1) continue;
    const auto fetchUpTo = [&](std::size_t index) {
      for (fetched = std::max(fetched, first); fetched < std::min(index, items.size()); ++fetched)
        __builtin_prefetch(items[fetched].record.data + offset);
    };
    bool hasLongerKey = false;
    for (std::size_t index = first; index < end && ties.size() >= kFewestToFetch; ++index) {
      fetchUpTo(index + 2 * kLookAhead);
      hasLongerKey |= items[index].record.key().size() > offset;
      items[index] = SortEntry::of(items[index].record, offset);
    }
    fetchUpTo(end + 2 * kLookAhead);
    if (hasLongerKey && offset < kFarthestOffset) {
      sortFrom(offset, ties);
    } else {
      pdqsort(ties.begin(), ties.end());
    }
    for (SortEntry& item : ties) item = {same.high, same.low, item.record};
  }
}

}  // namespace

void sortEntries(std::span<SortEntry> items) { sortFrom(0, items); }

SortEntry RunReader::next() {
  if (!items_.empty()) {
    if (items_.size() > kLookAhead) {
      __builtin_prefetch(items_[kLookAhead].record.data);
      __builtin_prefetch(items_[kLookAhead].record.data + kPadding - 1);
    }
    return std::exchange(items_, items_.subspan(1)).front();
  }
  if (next_ == end_ && run_.size == 0) return {};
  fillBuffer(SortRecord::kSizesBytes);
  const std::size_t size = SortRecord{buffer_.data() + next_}.whole().size();
  fillBuffer(size);
  return SortEntry::of({buffer_.data() + std::exchange(next_, next_ + size)});
}

void RunReader::fillBuffer(std::size_t size) {
  if (end_ - next_ >= size) return;
  buffer_.erase(0, next_);
  end_ -= std::exchange(next_, 0);
  const std::size_t more = std::min<std::uint64_t>(run_.size, std::max(size, kBufferBytes) - end_);
  buffer_.resize(end_ + more + kPadding);
  file_->read(run_, buffer_.data() + end_, more);
  end_ += more;
}

// The merger is a loser tree: each node keeps the loser of its match. Reader i is a leaf under node (size + i) / 2.
Merger::Merger(std::vector<RunReader> readers) : readers_(std::move(readers)), losers_(readers_.size()) {
  heads_.reserve(readers_.size());
  for (RunReader& reader : readers_) heads_.push_back(reader.next());
  winner_ = play(1);
}

void Merger::pop() {
  std::size_t winner = winner_;
  heads_[winner] = readers_[winner].next();
  for (std::size_t node = (readers_.size() + winner) / 2; node > 0; node /= 2) {
    // If the node's loser now wins, swap the two. This avoids a branch, which could not be predicted.
    const std::size_t change =
        (winner ^ losers_[node]) & -static_cast<std::size_t>(heads_[losers_[node]] < heads_[winner]);
    winner ^= change;
    losers_[node] ^= change;
  }
  winner_ = winner;
}

std::size_t Merger::popInto(std::span<SortRecord> records) {
  std::size_t count = 0;
  for (; count < records.size() && !isDone(); pop()) {
    records[count++] = front();
    if (readers_.size() > 1) continue;
    for (const SortEntry& entry : readers_[0].take(records.size() - count)) {
      __builtin_prefetch(entry.record.data);
      records[count++] = entry.record;
    }
  }
  return count;
}

std::size_t Merger::play(std::size_t node) {
  if (node >= readers_.size()) return node - readers_.size();
  const std::size_t left = play(2 * node);
  const std::size_t right = play(2 * node + 1);
  losers_[node] = heads_[left] < heads_[right] ? right : left;
  return left ^ right ^ losers_[node];
}

}  // namespace logmill

#include "aggregate/sorter.h"

#include <bit>
#include <utility>

#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::size_t kBlockBytes = 256 * kKiB;
constexpr std::size_t kLeastBinMemory = 192 * kKiB;
constexpr std::size_t kFewestItemsForThreads = 8192;

// Merges records that have `size` bytes in all into a new run in the file.
SpillFile::Range writeRun(std::vector<RunReader> readers, std::uint64_t size, SpillFile& file) {
  const SpillFile::Range run = file.claim(size);
  SpillFile::Writer writer(file, run);
  for (Merger merger(std::move(readers)); !merger.isDone(); merger.pop()) writer.write(merger.front().whole());
  writer.flush();
  return run;
}

}  // namespace

// Cuts the sorted records into portions of about kBlockBytes, which any thread may take. In memory, a portion is a
// range of keys that the taking thread merges. Runs on disk can only be merged sequentially, under the lock.
class Sorter::Portions {
 public:
  explicit Portions(const Sorter& sorter) : bins_(sorter.bins_), starts_(bins_.size()) {
    if (!sorter.runs_.empty()) {
      runMerger_.emplace(sorter.readers());
      return;
    }
    std::size_t bytes = 1;
    std::size_t items = 0;
    for (const Bin& bin : bins_) {
      bytes += bin.recordBytes;
      items += bin.items.size();
    }
    const std::size_t step = kBlockBytes / bins_.size() * items / bytes + 1;
    for (const Bin& bin : bins_) {
      for (std::size_t index = step; index < bin.items.size(); index += step) bounds_.push_back(bin.items[index]);
    }
    sortEntries(bounds_);
  }

  struct Portion {
    std::uint64_t turn = 0;
    std::vector<RunReader> readers;
    std::string copies;  // Copies of the records that were read from disk.
    std::vector<SortEntry> items;
  };

  // Fills `portion` with the next records. Returns false if none are left.
  bool take(Portion& portion) {
    const std::lock_guard lock(mutex_);
    portion.turn = turns_++;
    portion.readers.clear();
    // `isDone_` is set first, so that the other threads stop if the next step throws.
    if (std::exchange(isDone_, true)) return false;
    isDone_ = runMerger_ ? copyBlock(*runMerger_, portion) : cutRange(portion);
    return true;
  }

 private:
  // `copyBlock` and `cutRange` fill a portion, and return whether it was the last one.
  static bool copyBlock(Merger& merger, Portion& portion) {
    std::string& copies = portion.copies;
    for (copies.clear(); !merger.isDone() && copies.size() < kBlockBytes; merger.pop())
      copies += merger.front().whole();
    const std::size_t size = copies.size();
    copies.append(kPadding, '\0');
    portion.items.clear();
    for (SortRecord record{copies.data()}; record.data != copies.data() + size; record.data = endOf(record.whole()))
      portion.items.push_back({.record = record});
    portion.readers.emplace_back(portion.items);
    return merger.isDone();
  }

  bool cutRange(Portion& portion) {
    const std::size_t index = (portion.turn + 1) * bins_.size();
    const SortEntry bound = index < bounds_.size() ? bounds_[index] : SortEntry();
    for (std::size_t i = 0; i < bins_.size(); ++i) {
      const std::span<const SortEntry> rest = std::span(bins_[i].items).subspan(starts_[i]);
      const auto count = static_cast<std::size_t>(std::lower_bound(rest.begin(), rest.end(), bound) - rest.begin());
      portion.readers.emplace_back(rest.first(count));
      starts_[i] += count;
    }
    return index >= bounds_.size();
  }

  const std::vector<Bin>& bins_;
  std::vector<std::size_t> starts_;
  std::vector<SortEntry> bounds_;
  std::optional<Merger> runMerger_;
  std::mutex mutex_;
  std::uint64_t turns_ = 0;
  bool isDone_ = false;
};

Sorter::Sorter(const ResourceBudget& budget, std::optional<std::uint64_t> limit)
    : memory_(budget.memory), limit_(limit), bins_(budget.threads), file_(budget.tempDir) {}

void Sorter::add(std::size_t thread, std::string_view key, std::string_view payload) {
  constexpr std::size_t kFewestToPrune = 256;
  if (excludes(thread, key)) return;
  Bin& bin = bins_[thread];
  // A full vector counts double, because the next push copies it to one of twice the size.
  const std::size_t itemBytes =
      sizeof(SortEntry) * bin.items.size() * (bin.items.size() == bin.items.capacity() ? 2 : 1);
  if (bin.records.bytes() + itemBytes > std::max(memory_ / bins_.size(), kLeastBinMemory)) spill(bin);

  const std::size_t size = SortRecord::kSizesBytes + key.size() + payload.size();
  char* const record = bin.records.allocate(size);
  std::ranges::copy(payload, std::ranges::copy(key, SortRecord::putSizes(key.size(), payload.size(), record)).out);
  bin.items.push_back(SortEntry::of({record}));
  bin.recordBytes += size;
  bin.largestRecord = std::max(bin.largestRecord, size);
  if (limit_ && bin.items.size() >= kFewestToPrune && bin.items.size() / 2 > *limit_) discardPastLimit(bin);
}

// A counting sort by the first bits of the keys leaves short buckets, each with its records in their original order.
void Sorter::borrow(std::span<const std::string_view> blocks) {
  Bin& bin = bins_[0];
  for (const std::string_view block : blocks) bin.recordBytes += block.size();
  const auto shift = 64 - std::clamp<std::size_t>(std::bit_width(bin.recordBytes / 128), 1, 16);
  const auto forEachEntry = [blocks](auto visit) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const std::string_view next = i + 1 < blocks.size() ? blocks[i + 1].substr(0, 4 * kKiB) : "";
      for (std::size_t at = 0; at < next.size(); at += kPadding) __builtin_prefetch(next.data() + at);
      for (SortRecord record{blocks[i].data()}; record.data != endOf(blocks[i]); record.data = endOf(record.whole()))
        visit(SortEntry::of(record));
    }
  };
  std::vector<std::size_t> ends((UINT64_MAX >> shift) + 1);
  forEachEntry([&](const SortEntry& entry) { ++ends[entry.high >> shift]; });
  std::size_t count = 0;
  for (std::size_t& end : ends) count += std::exchange(end, count);
  bin.items.resize(count);
  forEachEntry([&](const SortEntry& entry) { bin.items[ends[entry.high >> shift]++] = entry; });
  for (std::size_t start = 0; const std::size_t end : ends) {
    if (end - start > 1) sortEntries(std::span(bin.items).subspan(start, end - start));
    start = end;
  }
  bin.isSorted = true;
}

void Sorter::discardPastLimit(Bin& bin) const {
  const auto firstDiscarded = bin.items.begin() + static_cast<std::ptrdiff_t>(limit_.value_or(0));
  std::nth_element(bin.items.begin(), firstDiscarded, bin.items.end());
  bin.cutoff = firstDiscarded->record.key();
  bin.items.erase(firstDiscarded, bin.items.end());
  Arena kept;
  bin.recordBytes = 0;
  for (SortEntry& item : bin.items) {
    bin.recordBytes += item.record.whole().size();
    item.record = {kept.copy(item.record.whole()).data()};
  }
  bin.records = std::move(kept);
}

void Sorter::spill(Bin& bin) {
  sortEntries(bin.items);
  const SpillFile::Range run = writeRun({RunReader(bin.items)}, std::exchange(bin.recordBytes, 0), file_);
  bin.items.clear();
  bin.records = Arena();
  const std::lock_guard lock(mutex_);
  runs_.push_back(run);
}

std::size_t Sorter::threadsForDrain() const {
  std::size_t items = 0;
  for (const Bin& bin : bins_) items += bin.items.size();
  return runs_.empty() && items < kFewestItemsForThreads ? 1 : bins_.size();
}

void Sorter::seal(std::size_t readers) {
  std::size_t bufferBytes = RunReader::kBufferBytes;
  for (const Bin& bin : bins_) bufferBytes = std::max(bufferBytes, bin.largestRecord);
  const bool onDisk = isOnDisk();
  if (bins_[0].isSorted) return;
  if (!onDisk && bins_.size() == 1) return sortEntries(bins_[0].items);
  forEachInParallel(threadsForDrain(), bins_.size(), [&](std::size_t, std::size_t i) {
    if (!onDisk) return sortEntries(bins_[i].items);
    spill(bins_[i]);
    bins_[i].items = std::vector<SortEntry>();
  });
  mergeRunsDownTo(std::max<std::size_t>(2, memory_ / (2 * bufferBytes * readers)));
}

void Sorter::clear() {
  for (Bin& bin : bins_) {
    bin.records.clear();
    bin.items.clear();
    if (bin.items.capacity() * sizeof(SortEntry) > memory_ / 4) bin.items.shrink_to_fit();
    bin.recordBytes = 0;
    bin.isSorted = false;
  }
  if (!std::exchange(runs_, {}).empty()) file_.clear();
}

std::vector<RunReader> Sorter::readers() const {
  std::vector<RunReader> readers;
  readers.reserve(bins_.size() + runs_.size());
  for (const Bin& bin : bins_) readers.emplace_back(bin.items);
  for (const SpillFile::Range run : runs_) readers.emplace_back(file_, run);
  return readers;
}

void Sorter::drain(const Visitor& visitor) {
  if (threadsForDrain() > 1) {
    const auto visitEach = [&](std::string_view block) {
      for (SortRecord record{block.data()}; record.data != endOf(block); record.data = endOf(record.whole())) {
        if (!visitor(record.key(), record.payload())) return false;
      }
      return true;
    };
    return drain([](std::size_t, SortRecord record, std::string& out) { out += record.whole(); }, visitEach);
  }
  seal(1);
  Merger merger = reader();
  while (!merger.isDone() && visitor(merger.front().key(), merger.front().payload())) merger.pop();
  clear();
}

void Sorter::drain(const Renderer& render, const Taker& take) {
  seal(1);
  Portions portions(*this);
  TicketLock turns;
  const auto work = [&](std::size_t thread) {
    std::string out;
    for (Portions::Portion portion; portions.take(portion); turns.advance()) {
      Merger merger(std::move(portion.readers));
      do {
        for (out.clear(); !merger.isDone() && out.size() < 4 * kBlockBytes; merger.pop())
          render(thread, merger.front(), out);
        const std::size_t size = out.size();
        out.append(kPadding, '\0');
        if (!turns.await(portion.turn) || !take({out.data(), size})) return turns.close();
      } while (!merger.isDone());
    }
  };
  inParallel(threadsForDrain(), work, [&] { turns.close(); });
  clear();
}

void Sorter::mergeRunsDownTo(std::size_t most) {
  while (runs_.size() > most) {
    std::vector<RunReader> readers;
    std::uint64_t size = 0;
    for (const SpillFile::Range run : std::span(runs_).first(most)) {
      readers.emplace_back(file_, run);
      size += run.size;
    }
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(most));
    runs_.push_back(writeRun(std::move(readers), size, file_));
  }
}

}  // namespace logmill

// A generation of a MemoCache is a hash table that only gains entries, so it is read without a lock. Each worker
// reserves slots in it first, so it can never fill up. When there is no room, a larger generation takes over the
// entries, or, at the size limit, an empty one replaces it.
#include "functions/transform.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::size_t kMostBytes = 8 * kMiB;
constexpr std::size_t kFewestSlots = 8 * kBatchRows;
constexpr std::size_t kMostSlots = 256 * kKiB;

// The start of a cache entry. The text and then the result follow it in memory.
struct EntryHeader {
  std::uint64_t hash;
  std::uint32_t textSize;
  std::uint32_t resultSize;
};

}  // namespace

class MemoCache::Generation {
 public:
  struct Entries {
    std::mutex mutex;
    Arena arena;
    std::atomic<std::size_t> bytes = 0;
  };

  Generation(std::size_t slotCount, std::shared_ptr<Entries> shared) : slots(slotCount), entries(std::move(shared)) {}

  std::atomic<const char*>& slotAt(std::uint64_t slot) { return slots[slot & (slots.size() - 1)]; }

  // Another thread may have added the same text meanwhile, which does no harm.
  void insert(const char* entry) {
    std::uint64_t slot = load<EntryHeader>(entry).hash;
    for (const char* none = nullptr; !slotAt(slot++).compare_exchange_strong(none, entry);) none = nullptr;
  }

  std::string_view resultFor(std::string_view text, std::uint64_t hash, const Compute& function,
                             std::size_t& reserved) {
    for (std::uint64_t slot = hash;; ++slot) {
      const char* entry = slotAt(slot).load(std::memory_order_acquire);
      if (entry == nullptr) {
        insert(entry = makeEntry(text, hash, function(text)));
        --reserved;
      }
      const auto header = load<EntryHeader>(entry);
      const std::string_view known(entry + sizeof header, header.textSize);
      if (header.hash == hash && known == text) return {endOf(known), header.resultSize};
    }
  }

  std::vector<std::atomic<const char*>> slots;
  std::shared_ptr<Entries> entries;
  std::size_t taken = 0;  // The slots that hold entries, or that workers have reserved. The cache's mutex guards it.
  std::atomic<bool> isReplaced = false;

 private:
  // Each entry has padding of its own, because another thread may write the next entry while this one is read.
  [[nodiscard]] const char* makeEntry(std::string_view text, std::uint64_t hash, std::string_view result) const {
    const std::lock_guard lock(entries->mutex);
    char* const entry = entries->arena.allocate(sizeof(EntryHeader) + text.size() + result.size() + kPadding);
    store(entry, EntryHeader{hash, static_cast<std::uint32_t>(text.size()), static_cast<std::uint32_t>(result.size())});
    std::ranges::copy(result, std::ranges::copy(text, entry + sizeof(EntryHeader)).out);
    entries->bytes = entries->arena.bytes();
    return entry;
  }
};

void MemoCache::renew(Lease& lease) {
  constexpr std::size_t kLeased = 2 * kBatchRows;
  const std::lock_guard lock(mutex_);
  if (lease.generation) lease.generation->taken -= lease.slots;
  const std::shared_ptr<Generation> old = current_;
  const bool isFull = old && 2 * (old->taken + kLeased) > old->slots.size();
  if (!old || old->entries->bytes > kMostBytes || (isFull && old->slots.size() == kMostSlots)) {
    current_ = std::make_shared<Generation>(kFewestSlots, std::make_shared<Generation::Entries>());
  } else if (isFull) {
    current_ = std::make_shared<Generation>(2 * old->slots.size(), old->entries);
    for (const char* const entry : old->slots) {
      if (entry == nullptr) continue;
      current_->insert(entry);
      ++current_->taken;
    }
  }
  if (old && old != current_) old->isReplaced = true;
  current_->taken += kLeased;
  lease = {current_, kLeased};
}

// The lookups are done in three passes over the batch, so that their cache misses overlap.
void MemoCache::apply(const Compute& function, const Column& in, Rows rows, Column& out, Lease& lease) {
  if (lease.slots < kBatchRows || lease.generation->isReplaced || lease.generation->entries->bytes > kMostBytes)
    renew(lease);
  Generation* const table = lease.generation.get();
  const std::uint64_t seed = processSeed();
  PerRow<std::uint64_t> hashes;
  for (const Row row : rows) {
    hashes[row] = in.tags[row] == Tag::kText ? checksum(in.texts[row], seed) : 0;
    __builtin_prefetch(&table->slotAt(hashes[row]));
  }
  for (const Row row : rows) {
    const char* const entry = table->slotAt(hashes[row]).load(std::memory_order_relaxed);
    for (std::size_t line = 0; line < 3 && entry != nullptr; ++line) __builtin_prefetch(entry + line * kPadding);
  }
  for (const Row row : rows) {
    if (in.tags[row] == Tag::kText) {
      out.setText(row, table->resultFor(in.texts[row], hashes[row], function, lease.slots));
    } else {
      out.tags[row] = in.tags[row];
      out.texts[row] = in.texts[row];
    }
  }
}

}  // namespace logmill

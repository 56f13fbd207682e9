// Sorts records by the bytes of their keys, in bounded memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "aggregate/sorted_runs.h"
#include "aggregate/spill_file.h"
#include "base/arena.h"
#include "base/limits.h"

namespace logmill {

// Each thread fills its own bin, which becomes a sorted run on disk when it outgrows its share of the memory.
class Sorter {
 public:
  // Returns false to stop the sort's output. The views are valid only during the call.
  using Visitor = std::function<bool(std::string_view key, std::string_view payload)>;

  // Appends the rendered form of a record to `out`.
  using Renderer = std::function<void(std::size_t thread, SortRecord record, std::string& out)>;
  // Receives the rendered form of some whole records, followed by padding. Returns false to stop.
  using Taker = std::function<bool(std::string_view rendered)>;

  // With a `limit`, the sorter discards records that cannot be among the first `limit` in order.
  explicit Sorter(const ResourceBudget& budget, std::optional<std::uint64_t> limit = std::nullopt);

  // Returns whether the limit would discard every key that begins with `keyStart`.
  [[nodiscard]] bool excludes(std::size_t thread, std::string_view keyStart) const {
    const std::optional<std::string>& cutoff = bins_[thread].cutoff;
    return cutoff && keyStart > std::string_view(*cutoff).substr(0, keyStart.size());
  }

  void add(std::size_t thread, std::string_view key, std::string_view payload);
  // Fills an empty sorter of one thread with blocks of whole records, and sorts them. They are not copied, so they must
  // stay in place. This is fastest if each key starts with two bytes of a hash.
  void borrow(std::span<const std::string_view> blocks);
  [[nodiscard]] bool isEmpty() const {
    return !isOnDisk() && std::ranges::all_of(bins_, [](const Bin& bin) { return bin.items.empty(); });
  }

  // Visits the records in order, one at a time but from any thread. The sorter is then empty.
  void drain(const Visitor& visitor);
  // Like the other `drain`, but all threads render records concurrently. Only the calls of `take` are serialized.
  void drain(const Renderer& render, const Taker& take);

  // Call this instead of `drain` to read the records more than once. It sorts them, and allows for `readers` readers.
  void seal(std::size_t readers);
  [[nodiscard]] Merger reader() const { return Merger(readers()); }
  // If this is false, the records that a reader returns stay valid until `clear`.
  [[nodiscard]] bool isOnDisk() const { return !runs_.empty(); }
  // Forgets all records, so that others can be added.
  void clear();

 private:
  struct alignas(kPadding) Bin {
    Arena records;
    std::size_t recordBytes = 0;
    std::size_t largestRecord = 0;
    std::vector<SortEntry> items;
    std::optional<std::string> cutoff;
    bool isSorted = false;
  };

  class Portions;

  void discardPastLimit(Bin& bin) const;
  void spill(Bin& bin);
  void mergeRunsDownTo(std::size_t most);
  [[nodiscard]] std::size_t threadsForDrain() const;
  [[nodiscard]] std::vector<RunReader> readers() const;

  std::size_t memory_;
  std::optional<std::uint64_t> limit_;
  std::vector<Bin> bins_;
  SpillFile file_;
  std::mutex mutex_;
  std::vector<SpillFile::Range> runs_;
};

}  // namespace logmill

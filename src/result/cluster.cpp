// The Cluster stage. A mask with one word left out is a frame, and the masks that fit a frame are its variants. If a
// frame has enough variants, the word that was left out is a name, so each variant gets the wildcard there. That leaves
// fewer masks, on which the next round does the same.
//
// Only the set of masks matters, and not their order or how often each came. A frame is identified by the sum of the
// hashes of its words, so a round costs one step for each word of each mask. Masks and frames are counted in
// aggregations that spill; only the hashes of the chosen frames stay in memory.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <mutex>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/group_table.h"
#include "base/arena.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "functions/mask.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "result/stages.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::uint64_t kLeastVariants = 4;
constexpr std::uint64_t kLeastVariantsOfLikelyName = 2;
constexpr std::size_t kMostRounds = 6;

// A set of the hashes of frames. They are sorted, and a directory of their first bits leads to within a few of each.
class Frames {
 public:
  explicit Frames(std::vector<std::uint64_t> hashes)
      : hashes_(std::move(hashes)), shift_(64 - static_cast<int>(std::bit_width(hashes_.size() | 1))) {
    std::ranges::sort(hashes_);
    starts_.resize((std::size_t{1} << (64 - shift_)) + 1);
    for (const std::uint64_t hash : hashes_) ++starts_[(hash >> shift_) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  [[nodiscard]] bool empty() const { return hashes_.empty(); }
  [[nodiscard]] bool contains(std::uint64_t hash) const {
    const std::uint64_t* const last = hashes_.data() + starts_[(hash >> shift_) + 1];
    return std::find(hashes_.data() + starts_[hash >> shift_], last, hash) != last;
  }

 private:
  std::vector<std::uint64_t> hashes_;
  int shift_;
  std::vector<std::uint32_t> starts_;
};

class FrameFinder {
 public:
  // Calls visit(frame, word, isLikelyName) for each word of the mask that may vary.
  template <typename Visit>
  void forEachFrame(std::string_view mask, Visit visit) {
    words_.clear();
    std::uint64_t maskHash = 0;
    std::string_view before = " ";
    MaskWords all(mask);
    for (std::uint64_t seed = processSeed(); !before.empty(); seed += 2) {
      const MaskWords::Word word = all.next();
      const std::uint64_t hash = checksum(word.text, seed);
      maskHash += checksum(word.marks, seed + 1) + hash;
      if (word.mayVary())
        words_.push_back({word.text, hash, word.text == kWildcard || equalIgnoringCase(before, "user")});
      before = word.text;
    }
    for (const Word& word : words_) {
      if (all.hasNamedEvent()) visit(maskHash - word.hash, word.text, word.isLikelyName);
    }
  }

  // Puts the wildcard into the mask wherever it fits one of the chosen frames.
  void addWildcards(std::string& mask, const Frames& chosen) {
    buffer_.clear();
    const char* copied = mask.data();
    forEachFrame(mask, [&](std::uint64_t frame, std::string_view word, bool /*isLikelyName*/) {
      if (!chosen.contains(frame)) return;
      buffer_.append(between(std::exchange(copied, endOf(word)), word.data())).append(kWildcard);
    });
    mask = buffer_.append(between(copied, endOf(mask)));
  }

 private:
  struct Word {
    std::string_view text;
    std::uint64_t hash;
    bool isLikelyName;
  };

  std::vector<Word> words_;
  std::string buffer_;
};

// Counts how often each key is added, and how often it is marked.
class KeyCounter {
 public:
  KeyCounter(Aggregation& into, std::size_t thread) : into_(into), thread_(thread) {}

  void add(std::string_view key, bool isMarked = false) {
    keys_[rows_.size()] = arena_.copy(key);
    marks_.tags[rows_.size()] = tagOf(isMarked);
    rows_.add(static_cast<Row>(rows_.size()));
    if (rows_.size() == kBatchRows) flush();
  }

  void flush() {
    into_.add(thread_, std::span(keys_).first(rows_.size()), rows_, std::array<Argument, 1>{&marks_});
    rows_.clear();
    arena_.clear();
  }

 private:
  Aggregation& into_;
  std::size_t thread_;
  Texts keys_;
  Selection rows_;
  Column marks_;
  Arena arena_;
};

// Calls add(key, counter) for each group that `visit` gives of one table of `from`. The counters count into `into`.
template <typename Visit, typename Add>
void countFrom(Aggregation& from, Visit visit, std::size_t table, Aggregation& into, Add add) {
  std::deque<KeyCounter> counters;
  while (counters.size() < from.budget().threads) counters.emplace_back(into, counters.size());
  (from.*visit)(table, [&](std::size_t thread, const Groups& groups) {
    for (const std::string_view key : std::span(groups.keys).first(groups.size))
      add(Aggregation::groupOf(table, key), counters[thread]);
  });
  for (KeyCounter& counter : counters) counter.flush();
}

// Takes the mask out of a key's part. In stored results of format versions 1 and 2, masks still have units after their
// wildcards, which are removed here.
const std::string& readMask(std::string_view part, std::string& mask) {
  absorbUnits(mask = part.substr(kMaskMark.size()));
  return mask;
}

// Chooses the frames that have enough variants. Two are enough if one has a wildcard there, or the word follows `user`.
Frames framesOfNames(Aggregation& masks) {
  Aggregation frames({{AggregateKind::kCount}, {AggregateKind::kCountIf}}, masks.budget());
  countFrom(masks, &Aggregation::visit, 0, frames, [](std::string_view mask, KeyCounter& counter) {
    thread_local FrameFinder finder;
    finder.forEachFrame(mask, [&](std::uint64_t frame, std::string_view /*word*/, bool isLikelyName) {
      counter.add({reinterpret_cast<const char*>(&frame), sizeof frame}, isLikelyName);
    });
  });

  std::vector<std::uint64_t> chosen;
  std::mutex mutex;
  frames.visit(0, [&](std::size_t, const Groups& groups) {
    for (std::size_t i = 0; i < groups.size; ++i) {
      const auto count = [&](std::size_t aggregate) {
        return wholeCountOf(frames.finish(aggregate, groups.states[i]).number);
      };
      if (count(0) < (count(1) > 0 ? kLeastVariantsOfLikelyName : kLeastVariants)) continue;
      const std::lock_guard lock(mutex);
      chosen.push_back(load<std::uint64_t>(groups.keys[i].data()));
    }
  });
  return Frames(std::move(chosen));
}

}  // namespace

std::unique_ptr<Aggregation> clusterPatterns(Aggregation& groups, const ResultSchema& schema) {
  const auto isMask = [&](std::size_t index, std::string_view part) {
    return schema.keys[index].type == KeyType::kPattern && part.starts_with(kMaskMark);
  };
  auto masks = std::make_unique<Aggregation>(std::vector<AggregateSpec>(1), groups.budget().share(6));
  std::atomic<bool> hasMasks = false;
  for (std::size_t table = 0; table < groups.tableCount(); ++table) {
    countFrom(groups, &Aggregation::visitPieces, table, *masks, [&](std::string_view key, KeyCounter& counter) {
      for (std::size_t index = 0; index < schema.keys.size(); ++index) {
        const std::string_view part = partOfKey(key, schema, index);
        if (!isMask(index, part)) continue;
        thread_local std::string mask;
        counter.add(readMask(part, mask));
        if (!hasMasks) hasMasks = true;
      }
    });
  }
  if (!hasMasks) return nullptr;

  std::vector<Frames> rounds;
  while (rounds.size() < kMostRounds && !rounds.emplace_back(framesOfNames(*masks)).empty()) {
    masks = masks->copy([&](std::string_view mask, std::string& out) {
      thread_local FrameFinder finder;
      finder.addWildcards(out = mask, rounds.back());
      return true;
    });
  }
  masks.reset();

  std::unique_ptr<Aggregation> merged = groups.copy([&](std::string_view key, std::string& out) {
    thread_local FrameFinder finder;
    thread_local std::string pattern;
    for (std::size_t index = 0; index < schema.keys.size(); ++index) {
      std::string_view part = partOfKey(key, schema, index);
      if (isMask(index, part)) {
        readMask(part, pattern);
        for (const Frames& chosen : rounds) {
          if (!chosen.empty()) finder.addWildcards(pattern, chosen);
        }
        part = pattern;
      }
      appendKeyPart(out, part, index + 1 == schema.keys.size());
    }
    return true;
  });
  groups.release();
  return merged;
}

}  // namespace logmill

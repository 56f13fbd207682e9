#include "aggregate/percentiles.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/bytes.h"
#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {
namespace {

// Gathers one thread's answers into batches.
class Answers {
 public:
  Answers(std::size_t percents, std::size_t thread, const Percentiles::Answer& answer)
      : columns_(percents), thread_(thread), answer_(answer) {}

  void startGroup(std::string_view key) {
    if (size_ == kBatchRows) flush();
    groups_[size_] = keys_.copy(key);
    for (Column& column : columns_) column.setNumber(size_, 0, Tag::kMissing);
    ++size_;
  }

  void set(std::size_t percent, Decimal number, Tag tag) {
    if (size_ == 0) throw DamagedBytes();
    columns_[percent].setNumber(size_ - 1, number, tag);
  }

  void flush() {
    if (size_ > 0) answer_(thread_, std::span(groups_).first(std::exchange(size_, 0)), columns_);
    keys_.clear();
  }

 private:
  std::vector<Column> columns_;
  Texts groups_;
  Arena keys_;
  Row size_ = 0;
  std::size_t thread_;
  const Percentiles::Answer& answer_;
};

}  // namespace

Percentiles::Percentiles(HashAggregate& counts, const ResourceBudget& budget)
    : counts_(counts), lists_(budget.threads), pending_(budget.threads) {}

void Percentiles::add(std::size_t worker, std::span<const std::string_view> keys, Rows rows, const Column& values) {
  Selection toCount;
  lists_.add(worker, keys, rows, values, toCount);
  for (const Row i : toCount)
    count(worker, keys[std::min<std::size_t>(i, keys.size() - 1)], values.numbers[rows[i]], values.tags[rows[i]]);
  flush(worker);
}

void Percentiles::count(std::size_t worker, std::string_view group, Decimal number, Tag tag) {
  if (pending_[worker].size == kBatchRows) flush(worker);
  auto& [arena, pairs, totals, size] = pending_[worker];
  char* const start = arena.allocate(kLongestSizeBytes + group.size() + kLongestSortable + 1);
  totals[size] = between(start, copyPadded(group, putSize(group.size(), start)));
  char* const end = putSortable(number, start + totals[size].size());
  *end = static_cast<char>(tag);
  pairs[size++] = between(start, end + 1);
}

void Percentiles::flush(std::size_t worker) {
  auto& [arena, pairs, totals, size] = pending_[worker];
  for (const Texts* keys : {&pairs, &totals}) {
    PerRow<char*> states;
    counts_.findOrAdd(worker, std::span(*keys).first(size), states.data());
    functionOf(AggregateKind::kCount).update({states.data(), 0}, firstRows(size), {});
  }
  size = 0;
  arena.clear();
}

ValueLists::Visitor Percentiles::counter(std::size_t memory) {
  return [this, memory](std::size_t worker, std::string_view group, std::span<std::int64_t> values) {
    for (const std::int64_t value : values) {
      count(worker, group, value, Tag::kNumber);
      if (pending_[worker].size == 1 && counts_.bytesOf(worker) > memory) counts_.spill(worker);
    }
  };
}

void Percentiles::countListed(std::size_t worker, std::size_t memory) {
  if (lists_.bytes(worker) == 0) return;
  areListsComplete_ = false;
  lists_.takeOut(worker, counter(memory));
  flush(worker);
}

void Percentiles::finalize(std::span<const Decimal> percents, const ResourceBudget& budget, const Answer& answer) {
  const std::size_t memoryEach = budget.memory / budget.threads;
  if (areListsComplete_) {
    std::deque<Answers> answers;
    while (answers.size() < budget.threads) answers.emplace_back(percents.size(), answers.size(), answer);
    const auto select = [&](std::size_t thread, std::string_view group, std::span<std::int64_t> values) {
      answers[thread].startGroup(group);
      for (std::size_t i = 0; i < percents.size() && !values.empty(); ++i) {
        const auto nth = values.begin() + static_cast<std::ptrdiff_t>(nearestRank(percents[i], values.size()) - 1);
        if (nth + 1 != values.end()) std::ranges::nth_element(values, nth);
        answers[thread].set(i, nth + 1 != values.end() ? *nth : std::ranges::max(values), Tag::kNumber);
      }
    };
    lists_.finish(select, counter(memoryEach));
    for (std::size_t thread = 0; thread < budget.threads; ++thread) {
      answers[thread].flush();
      flush(thread);
    }
  } else {
    forEachInParallel(budget.threads, budget.threads,
                      [&](std::size_t, std::size_t worker) { countListed(worker, memoryEach); });
  }
  finalizeCounts(percents, budget, answer);
}

void Percentiles::finalizeCounts(std::span<const Decimal> percents, const ResourceBudget& budget,
                                 const Answer& answer) {
  Sorter sorter(budget);
  counts_.visit(budget.memory, [&](std::size_t thread, const Groups& pairs) {
    for (std::size_t i = 0; i < pairs.size; ++i)
      sorter.add(thread, pairs.keys[i], {pairs.states[i], sizeof(std::uint64_t)});
  });
  counts_.release();
  Answers answers(percents.size(), 0, answer);
  std::uint64_t passed = 0;
  std::vector<std::uint64_t> ranks(percents.size());
  sorter.drain([&](std::string_view pair, std::string_view state) {
    ByteReader reader(pair);
    const std::string_view group = reader.string();
    const auto count = load<std::uint64_t>(state.data());
    if (reader.done()) {
      answers.startGroup(group);
      passed = 0;
      std::ranges::transform(percents, ranks.begin(), [count](Decimal percent) { return nearestRank(percent, count); });
      return true;
    }
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] <= passed || ranks[i] > passed + count) continue;
      ByteReader value = reader;
      const Decimal number = readSortable(value);
      answers.set(i, number, value.choice(Tag::kTime));
    }
    passed += count;
    return true;
  });
  answers.flush();
}

std::uint64_t nearestRank(Decimal percent, std::uint64_t count) {
  constexpr Decimal kWhole = wholeDecimal(100);
  return count == 1 ? 1
                    : std::max<std::uint64_t>(1, static_cast<std::uint64_t>((percent * count + kWhole - 1) / kWhole));
}

}  // namespace logmill

// The Score stage. If a value had nothing to do with the condition, the records that have it would be a draw from all
// records without replacement. The chance that so many of them match is the tail of the hypergeometric distribution, as
// in Fisher's exact test. A value is kept if that chance, times the number of values that were tried, is small
// (Bonferroni's bound). So however many values a log has, two halves of one distribution seldom give a row.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "aggregate/group_table.h"
#include "aggregate/sorter.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "plan/group_key.h"
#include "result/stages.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr double kChanceOfFalseRow = 0.01;

struct Counts {
  std::uint64_t matching = 0;
  std::uint64_t others = 0;
  std::uint64_t setHash = 0;

  static Counts in(std::span<const Value> slots) {
    return {wholeCountOf(slots[0].number), wholeCountOf(slots[1].number), static_cast<std::uint64_t>(slots[2].number)};
  }

  void add(const Counts& more) { *this = {matching + more.matching, others + more.others, setHash + more.setHash}; }
};

double logOfChoices(double all, double chosen) {
  int sign = 0;
  return lgamma_r(all + 1, &sign) - lgamma_r(chosen + 1, &sign) - lgamma_r(all - chosen + 1, &sign);
}

// Returns minus the logarithm of the chance, or 0 unless the value is 1.5 times as common among the matching records.
// Past the mean, each term of the tail is a smaller share of the one before, so a geometric series bounds the tail.
double evidenceFor(const Counts& value, const Counts& all) {
  const bool isCommoner =
      value.matching > 0 && 2 * Uint128{value.matching} * all.others >= 3 * Uint128{value.others} * all.matching;
  if (!isCommoner || value.matching > all.matching || value.others > all.others) return 0;
  const auto a = static_cast<double>(value.matching);
  const auto b = static_cast<double>(value.others);
  const auto matching = static_cast<double>(all.matching);
  const auto others = static_cast<double>(all.others);
  const double logOfTerm = logOfChoices(matching, a) + logOfChoices(others, b) - logOfChoices(matching + others, a + b);
  const double nextOverThis = (matching - a) * b / ((a + 1) * (others - b + 1));
  return nextOverThis < 1 ? std::log1p(-nextOverThis) - logOfTerm : 0;
}

class Scorer {
 public:
  Scorer(Aggregation& groups, const ResultSchema& schema, const ResourceBudget& budget)
      : groups_(groups), schema_(schema), sorter_(budget), valuesOfFields_(budget.threads) {}

  void run(const RowVisitor& visitor, std::set<std::string>& notes) {
    addUpFields();
    if (all_.matching == 0 || all_.others == 0) {
      notes.insert(all_.matching == 0 ? "no record matches --when"
                                      : "every record matches --when, so there are none to compare them with");
      return;
    }
    values_ = fields_.size();
    for (const auto& [field, present] : fields_) {
      std::string key;
      appendKeyPart(key, field, /*isLast=*/false);
      offer(0, key, {all_.matching - present.matching, all_.others - present.others, all_.setHash - present.setHash});
    }
    rowsOf(groups_, schema_)([this](std::size_t thread, const RowBatch& batch) {
      for (std::size_t row = 0; row < batch.size; ++row) {
        offer(thread, batch.keys[row], Counts::in(batch.slotsOf(row)));
        ++valuesOfFields_[thread][std::string(partOfKey(batch.keys[row], schema_, 0))];
      }
      values_ += batch.size;
    });
    giveRows(visitor);
  }

 private:
  static constexpr std::size_t kCountsBytes = sizeof(Counts);

  void addUpFields() {
    std::mutex mutex;
    groups_.visitPieces(0, [&](std::size_t, const Groups& groups) {
      std::vector<std::pair<std::string_view, Counts>> sums;
      for (std::size_t i = 0; i < groups.size; ++i) {
        const std::string_view field = partOfKey(groups.keys[i], schema_, 0);
        auto sum = std::ranges::find(sums, field, &decltype(sums)::value_type::first);
        if (sum == sums.end()) sum = sums.insert(sum, {field, {}});
        const auto slot = [&](std::size_t index) { return groups_.finish(index, groups.states[i]); };
        sum->second.add(Counts::in(std::array{slot(0), slot(1), slot(2)}));
      }
      const std::lock_guard lock(mutex);
      for (const auto& [field, sum] : sums) (field.empty() ? all_ : fields_[std::string(field)]).add(sum);
    });
  }

  // The threshold only rises as more values are seen, so a value that falls short of it now can be forgotten.
  [[nodiscard]] double neededEvidence() const { return std::log(static_cast<double>(values_) / kChanceOfFalseRow); }

  void offer(std::size_t thread, std::string_view key, const Counts& counts) {
    if (counts.matching == 0 || evidenceFor(counts, all_) < neededEvidence()) return;
    std::string order;
    appendFixed(order, counts);
    sorter_.add(thread, order.append(key), key);
  }

  // Of the values that select the same records, only the one with the least rank is shown. A pattern comes first, since
  // it says most, and a missing value last. Among the others, the field with more values is the more specific one.
  [[nodiscard]] std::tuple<int, std::int64_t, std::size_t> rankOf(std::string_view key) const {
    const std::string_view field = partOfKey(key, schema_, 0);
    std::int64_t values = 0;
    for (const TextMap<std::int64_t>& ofThread : valuesOfFields_) {
      if (const auto found = ofThread.find(field); found != ofThread.end()) values += found->second;
    }
    return {partOfKey(key, schema_, 1).empty() ? 2 : (isAmong(field, {"pattern", "_pattern"}) ? 0 : 1), -values,
            key.size()};
  }

  void giveRows(const RowVisitor& visitor) {
    const auto number = [](std::uint64_t count) { return Value{Tag::kNumber, Decimal{count} * kDecimalOne}; };
    Batcher batcher(visitor, /*thread=*/0);
    std::string last;
    std::string best;
    const auto giveBest = [&] {
      const Counts counts = last.empty() ? Counts() : load<Counts>(last.data());
      if (evidenceFor(counts, all_) < neededEvidence()) return;
      const Value evidence = number(static_cast<std::uint64_t>(1000 * evidenceFor(counts, all_)));
      batcher.add(best, std::array{number(counts.matching), number(counts.others), evidence, number(all_.matching),
                                   number(all_.others), Value()});
    };
    sorter_.drain([&](std::string_view order, std::string_view key) {
      const bool isNewSet = order.substr(0, kCountsBytes) != last;
      if (isNewSet) giveBest();
      if (isNewSet || rankOf(key) < rankOf(best)) best = key;
      last = order.substr(0, kCountsBytes);
      return true;
    });
    giveBest();
    batcher.flush();
  }

  Aggregation& groups_;
  const ResultSchema& schema_;
  Sorter sorter_;
  Counts all_;
  TextMap<Counts> fields_;  // For each field, the counts of the records that have a value in it.
  std::vector<TextMap<std::int64_t>> valuesOfFields_;  // For each thread, how many values of each field it has seen.
  std::atomic<std::uint64_t> values_ = 0;
};

}  // namespace

RowSource scoredRows(Aggregation& groups, const ResultSchema& schema, const ResourceBudget& budget,
                     std::set<std::string>& notes) {
  return [&groups, &schema, budget, &notes](const RowVisitor& visitor) {
    Scorer(groups, schema, budget).run(visitor, notes);
  };
}

}  // namespace logmill

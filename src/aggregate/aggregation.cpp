#include "aggregate/aggregation.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <set>
#include <utility>

#include "base/bytes.h"
#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {
namespace {

// Once the groups are being visited, memory is shared equally by the tables, their merging, and whoever is visiting.
constexpr std::size_t kVisitShares = 3;

bool needsValues(AggregateKind kind) { return kind == AggregateKind::kDistinct || kind == AggregateKind::kPercentile; }

// A key in a tally of values: the group's key with its size in front, then the value. Both have their padding.
std::string_view pairKey(std::string_view group, std::string_view value, Arena& arena) {
  char* const start = arena.allocate(kLongestSizeBytes + group.size() + value.size());
  return between(start, copyPadded(value, copyPadded(group, putSize(group.size(), start))));
}

}  // namespace

Aggregation::Aggregation(std::vector<AggregateSpec> specs, const ResourceBudget& budget)
    : specs_(std::move(specs)),
      budget_(budget),
      memoryForEachWorker_(budget.memory / budget.threads),
      valuesOfTally_(1),
      scratch_(budget.threads) {
  StateLayout main;
  for (const AggregateSpec& spec : specs_) main.add(spec.kind);
  tallies_.push_back(std::make_unique<HashAggregate>(main, budget));
  for (const AggregateSpec& spec : specs_) {
    const auto shared = std::ranges::find_if(valuesOfTally_, [&](const ValuesOfArgument& other) {
      return other.kind == spec.kind && other.argument == spec.argument;
    });
    tallyOfAggregate_.push_back(needsValues(spec.kind) ? static_cast<std::size_t>(shared - valuesOfTally_.begin()) : 0);
    if (tallyOfAggregate_.back() < tallies_.size()) continue;
    StateLayout values;
    if (spec.kind == AggregateKind::kPercentile) values.add(AggregateKind::kCount);
    tallies_.push_back(std::make_unique<HashAggregate>(values, budget));
    valuesOfTally_.push_back({spec.kind, spec.argument});
    if (spec.kind == AggregateKind::kPercentile)
      valuesOfTally_.back().percentiles = std::make_unique<Percentiles>(*tallies_.back(), budget);
  }
}

void Aggregation::add(std::size_t worker, std::span<const std::string_view> keys, Rows rows,
                      std::span<const Argument> arguments) {
  assert((keys.size() == rows.size() || keys.size() == 1) && rows.size() <= kBatchRows);
  PerRow<char*> states;
  GroupTable& table = tallies_[0]->table(worker);
  if (keys.size() < rows.size()) {
    table.findOrAdd(keys, states.data());
    states.fill(states[0]);
  } else if (!valuesMakeGroups(rows, arguments)) {
    table.findOrAdd(keys, states.data());
  }
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto& [function, offset] = layoutOf(0).parts()[i];
    if (tallyOfAggregate_[i] == 0)
      function->update({states.data(), offset, &table.room()}, rows, arguments[specs_[i].argument]);
  }
  for (std::size_t tally = 1; tally < tallies_.size(); ++tally) {
    const auto& [kind, argument, percentiles] = valuesOfTally_[tally];
    percentiles ? percentiles->add(worker, keys, rows, *arguments[argument])
                : addDistinct(tally, worker, keys, rows, arguments[argument]);
  }
  spillOver(worker, memoryForEachWorker_);
}

// Whether the main tally has nothing to add for these rows, and `finalize` will make their groups in any case.
bool Aggregation::valuesMakeGroups(Rows rows, std::span<const Argument> arguments) const {
  if (specs_.size() != 1 || !needsValues(specs_[0].kind)) return false;
  const Column& values = *arguments[specs_[0].argument];
  return std::none_of(rows.begin(), rows.end(), [&](Row row) { return values.tags[row] == Tag::kMissing; });
}

void Aggregation::addDistinct(std::size_t tally, std::size_t worker, std::span<const std::string_view> keys, Rows rows,
                              Argument argument) {
  Arena& arena = scratch_[worker].arena;
  arena.clear();
  Texts pairs;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (argument->tags[rows[i]] != Tag::kMissing)
      pairs[count++] = pairKey(keys[std::min(i, keys.size() - 1)], argument->texts[rows[i]], arena);
  }
  PerRow<char*> states;
  tallies_[tally]->table(worker).findOrAdd(std::span(pairs).first(count), states.data());
}

void Aggregation::touch(std::string_view key) {
  scratch_[0].arena.clear();
  const std::string_view padded = scratch_[0].arena.copy(key);
  char* state = nullptr;
  tallies_[0]->table(0).findOrAdd({&padded, 1}, &state);
  // A table that has just spilled is allowed what any table takes, or each key would be a spill of its own.
  if (tallies_[0]->table(0).size() > kBatchRows) spillOver(0, memoryForEachWorker_);
}

std::string_view Aggregation::groupOf(std::size_t tally, std::string_view key) {
  return tally == 0 ? key : ByteReader(key).string();
}

void Aggregation::absorb(std::size_t tally, std::size_t worker, const Groups& groups) {
  if (const auto& percentiles = valuesOfTally_[tally].percentiles) percentiles->noteOtherCounts();
  tallies_[tally]->absorb(worker, groups);
  spillOver(worker, memoryForEachWorker_);
}

void Aggregation::absorbAll(Aggregation& other, const KeyProjection& project) {
  for (std::size_t tally = 0; tally < tallies_.size(); ++tally) absorbTally(other, tally, project);
}

std::unique_ptr<Aggregation> Aggregation::copy(const KeyProjection& project) {
  auto result = std::make_unique<Aggregation>(specs_, budget_);
  result->absorbAll(*this, project);
  return result;
}

void Aggregation::absorbTally(Aggregation& other, std::size_t tally, const KeyProjection& project) {
  other.countListed(tally);
  other.spillDownTo(other.budget_.memory / kVisitShares);
  other.visitPieces(tally, [&](std::size_t thread, const Groups& groups) {
    if (!project) return absorb(tally, thread, groups);
    auto& [arena, key] = scratch_[thread];
    arena.clear();
    Groups larger;
    for (std::size_t i = 0; i < groups.size; ++i) {
      const std::string_view group = groupOf(tally, groups.keys[i]);
      key.clear();
      if (!project(group, key)) continue;
      const std::string_view padded = arena.copy(key);
      larger.keys[larger.size] =
          tally == 0 ? padded : pairKey(padded, between(endOf(group), endOf(groups.keys[i])), arena);
      larger.states[larger.size++] = groups.states[i];
    }
    absorb(tally, thread, larger);
  });
}

std::size_t Aggregation::heldBy(std::size_t worker) const {
  std::size_t bytes = 0;
  for (const auto& tally : tallies_) bytes += tally->table(worker).bytes();
  return bytes;
}

// Lists may have half of the memory, which leaves room to count them.
void Aggregation::spillOver(std::size_t worker, std::size_t allowed) {
  std::size_t listed = 0;
  for (const auto& [kind, argument, percentiles] : valuesOfTally_)
    listed += percentiles ? percentiles->listedBytes(worker) : 0;
  if (listed > allowed / 2) {
    spillTablesOver(worker, allowed / 4);
    for (const auto& [kind, argument, percentiles] : valuesOfTally_) {
      if (percentiles) percentiles->countListed(worker, allowed / 4);
    }
    listed = 0;
  }
  spillTablesOver(worker, allowed - listed);
}

void Aggregation::spillTablesOver(std::size_t worker, std::size_t allowed) {
  while (heldBy(worker) > allowed) {
    (*std::max_element(tallies_.begin(), tallies_.end(), [worker](const auto& a, const auto& b) {
      return a->table(worker).bytes() < b->table(worker).bytes();
    }))->spill(worker);
  }
}

void Aggregation::spillDownTo(std::size_t memory) {
  for (std::size_t worker = 0; worker < budget_.threads; ++worker) spillOver(worker, memory / budget_.threads);
}

void Aggregation::countListed(std::size_t tally) {
  Percentiles* const percentiles = valuesOfTally_[tally].percentiles.get();
  std::size_t listed = 0;
  for (std::size_t worker = 0; percentiles != nullptr && worker < budget_.threads; ++worker)
    listed += percentiles->listedBytes(worker);
  if (listed == 0) return;
  spillDownTo(budget_.memory / 2);
  forEachInParallel(listed < kMiB ? 1 : budget_.threads, budget_.threads, [&](std::size_t, std::size_t worker) {
    percentiles->countListed(worker, memoryForEachWorker_ / 2);
  });
}

void Aggregation::visitPieces(std::size_t tally, const HashAggregate::Visitor& visitor) {
  countListed(tally);
  tallies_[tally]->visitPieces(visitor);
}

void Aggregation::visit(std::size_t tally, const HashAggregate::Visitor& visitor) {
  countListed(tally);
  spillDownTo(budget_.memory / kVisitShares);
  tallies_[tally]->visit(budget_.memory / kVisitShares, visitor);
}

std::unique_ptr<Aggregation> Aggregation::rollUp(std::span<const std::size_t> needed, const KeyProjection& project) {
  auto result = std::make_unique<Aggregation>(specs_, budget_.share(2 * kVisitShares));
  // `finalize` may be all that makes the groups of a lone `distinct` or percentile.
  std::set<std::size_t> tallies = {0, specs_.size() == 1 ? tallyOfAggregate_[0] : 0};
  for (const std::size_t aggregate : needed) tallies.insert(tallyOfAggregate_[aggregate]);
  for (const std::size_t tally : tallies) result->absorbTally(*this, tally, project);
  result->finalize();
  return result;
}

void Aggregation::finalize() {
  for (std::size_t tally = 1; tally < tallies_.size(); ++tally) {
    if (valuesOfTally_[tally].kind == AggregateKind::kDistinct) {
      finalizeDistinct(tally);
    } else {
      finalizePercentiles(tally);
    }
    tallies_[tally]->release();
  }
}

// The tally being visited must not spill meanwhile, so only the main one does.
void Aggregation::answer(std::size_t thread, std::span<const std::string_view> groups,
                         const std::function<void(char* const* states)>& update) {
  PerRow<char*> states;
  GroupTable& table = tallies_[0]->table(thread);
  table.findOrAdd(groups, states.data());
  update(states.data());
  if (table.bytes() > memoryForEachWorker_ / kVisitShares) tallies_[0]->spill(thread);
}

void Aggregation::finalizeDistinct(std::size_t tally) {
  visit(tally, [&](std::size_t thread, const Groups& pairs) {
    Texts groups;
    for (std::size_t i = 0; i < pairs.size; ++i) groups[i] = groupOf(tally, pairs.keys[i]);
    answer(thread, std::span(groups).first(pairs.size), [&](char* const* states) {
      for (std::size_t i = 0; i < specs_.size(); ++i) {
        const auto& [function, offset] = layoutOf(0).parts()[i];
        if (tallyOfAggregate_[i] == tally) function->update({states, offset}, firstRows(pairs.size), {});
      }
    });
  });
}

void Aggregation::finalizePercentiles(std::size_t tally) {
  std::vector<Decimal> percents;
  std::vector<StateLayout::Part> parts;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    if (tallyOfAggregate_[i] != tally) continue;
    percents.push_back(specs_[i].percent);
    parts.push_back(layoutOf(0).parts()[i]);
  }
  spillDownTo(budget_.memory / kVisitShares);
  const auto take = [&](std::size_t thread, std::span<const std::string_view> groups, std::span<const Column> columns) {
    answer(thread, groups, [&](char* const* states) {
      for (std::size_t i = 0; i < parts.size(); ++i)
        parts[i].function->update({states, parts[i].offset}, firstRows(groups.size()), &columns[i]);
    });
  };
  valuesOfTally_[tally].percentiles->finalize(percents, budget_.share(kVisitShares), take);
}

void Aggregation::release() {
  for (const auto& tally : tallies_) tally->release();
}

Value Aggregation::finish(std::size_t aggregate, const char* state) const {
  const auto& [function, offset] = layoutOf(0).parts()[aggregate];
  return function->finish(state + offset);
}

}  // namespace logmill

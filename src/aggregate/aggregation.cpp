#include "aggregate/aggregation.h"

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "base/bytes.h"
#include "base/parallel.h"
#include "base/text/text.h"

namespace logmill {
namespace {

// While groups are being visited, the tables, their merging and the visitor each get an equal share of the memory.
constexpr std::size_t kVisitShares = 3;

bool needsValues(AggregateKind kind) { return kind == AggregateKind::kDistinct || kind == AggregateKind::kPercentile; }

// Builds a value table's key: the size of the group's key, that key, and then the value. Both inputs must be padded.
std::string_view pairKey(std::string_view group, std::string_view value, Arena& arena) {
  char* const start = arena.allocate(kLongestSizeBytes + group.size() + value.size());
  return between(start, copyPadded(value, copyPadded(group, putSize(group.size(), start))));
}

}  // namespace

Aggregation::Aggregation(std::vector<AggregateSpec> specs, const ResourceBudget& budget)
    : specs_(std::move(specs)),
      budget_(budget),
      memoryForEachWorker_(budget.memory / budget.threads),
      tableSources_(1),
      scratch_(budget.threads) {
  StateLayout main;
  for (const AggregateSpec& spec : specs_) main.add(spec.kind);
  tables_.push_back(std::make_unique<HashAggregate>(main, budget));
  for (const AggregateSpec& spec : specs_) {
    const auto shared = std::ranges::find_if(tableSources_, [&](const TableSource& other) {
      return other.kind == spec.kind && other.argument == spec.argument;
    });
    tableOfAggregate_.push_back(needsValues(spec.kind) ? static_cast<std::size_t>(shared - tableSources_.begin()) : 0);
    if (tableOfAggregate_.back() < tables_.size()) continue;
    StateLayout values;
    if (spec.kind == AggregateKind::kPercentile) values.add(AggregateKind::kCount);
    tables_.push_back(std::make_unique<HashAggregate>(values, budget));
    tableSources_.push_back({spec.kind, spec.argument});
    if (spec.kind == AggregateKind::kPercentile)
      tableSources_.back().percentiles = std::make_unique<Percentiles>(*tables_.back(), budget);
  }
}

void Aggregation::add(std::size_t worker, std::span<const std::string_view> keys, Rows rows,
                      std::span<const Argument> arguments) {
  assert((keys.size() == rows.size() || keys.size() == 1) && rows.size() <= kBatchRows);
  PerRow<char*> states;
  const bool needsStates = keys.size() < rows.size() || !canSkipMainTable(rows, arguments);
  Arena* const arena = needsStates ? &tables_[0]->findOrAdd(worker, keys, states.data()) : nullptr;
  if (keys.size() < rows.size()) states.fill(states[0]);
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const auto& [function, offset] = layoutOf(0).parts()[i];
    if (tableOfAggregate_[i] == 0)
      function->update({states.data(), offset, arena}, rows, arguments[specs_[i].argument]);
  }
  for (std::size_t table = 1; table < tables_.size(); ++table) {
    const auto& [kind, argument, percentiles] = tableSources_[table];
    if (percentiles) {
      percentiles->add(worker, keys, rows, *arguments[argument]);
    } else {
      addDistinct(table, worker, keys, rows, arguments[argument]);
    }
  }
  spillOver(worker, memoryForEachWorker_);
}

// Returns whether these rows can skip the main table: they update no state there, and `finalize` creates their groups.
bool Aggregation::canSkipMainTable(Rows rows, std::span<const Argument> arguments) const {
  if (specs_.size() != 1 || !needsValues(specs_[0].kind)) return false;
  const Column& values = *arguments[specs_[0].argument];
  return std::none_of(rows.begin(), rows.end(), [&](Row row) { return values.tags[row] == Tag::kMissing; });
}

void Aggregation::addDistinct(std::size_t table, std::size_t worker, std::span<const std::string_view> keys, Rows rows,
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
  tables_[table]->findOrAdd(worker, std::span(pairs).first(count), states.data());
}

void Aggregation::touch(std::string_view key) {
  scratch_[0].arena.clear();
  const std::string_view padded = scratch_[0].arena.copy(key);
  char* state = nullptr;
  tables_[0]->findOrAdd(0, {&padded, 1}, &state);
  // Even a table with one key may exceed a small budget. Wait for a batch, or each key would be a spill of its own.
  if (tables_[0]->groupsOf(0) > kBatchRows) spillOver(0, memoryForEachWorker_);
}

std::string_view Aggregation::groupOf(std::size_t table, std::string_view key) {
  return table == 0 ? key : ByteReader(key).string();
}

void Aggregation::absorb(std::size_t table, std::size_t worker, const Groups& groups) {
  if (const auto& percentiles = tableSources_[table].percentiles) percentiles->noteOtherCounts();
  tables_[table]->absorb(worker, groups);
  spillOver(worker, memoryForEachWorker_);
}

void Aggregation::absorbAll(Aggregation& other, const KeyProjection& project) {
  for (std::size_t table = 0; table < tables_.size(); ++table) absorbTable(other, table, project);
}

std::unique_ptr<Aggregation> Aggregation::copy(const KeyProjection& project) {
  auto result = std::make_unique<Aggregation>(specs_, budget_);
  result->absorbAll(*this, project);
  return result;
}

void Aggregation::absorbTable(Aggregation& other, std::size_t table, const KeyProjection& project) {
  other.countListed(table);
  other.spillDownTo(other.budget_.memory / kVisitShares);
  other.visitPieces(table, [&](std::size_t thread, const Groups& groups) {
    if (!project) return absorb(table, thread, groups);
    auto& [arena, key] = scratch_[thread];
    arena.clear();
    Groups coarser;
    for (std::size_t i = 0; i < groups.size; ++i) {
      const std::string_view group = groupOf(table, groups.keys[i]);
      key.clear();
      if (!project(group, key)) continue;
      const std::string_view padded = arena.copy(key);
      coarser.keys[coarser.size] =
          table == 0 ? padded : pairKey(padded, between(endOf(group), endOf(groups.keys[i])), arena);
      coarser.states[coarser.size++] = groups.states[i];
    }
    absorb(table, thread, coarser);
  });
}

std::size_t Aggregation::bytesHeldBy(std::size_t worker) const {
  std::size_t bytes = 0;
  for (const auto& table : tables_) bytes += table->bytesOf(worker);
  return bytes;
}

// Value lists may use only half of the memory, which leaves room to convert them to counts.
void Aggregation::spillOver(std::size_t worker, std::size_t allowed) {
  std::size_t listed = 0;
  for (const auto& [kind, argument, percentiles] : tableSources_)
    listed += percentiles ? percentiles->listedBytes(worker) : 0;
  if (listed > allowed / 2) {
    spillTablesOver(worker, allowed / 4);
    for (const auto& [kind, argument, percentiles] : tableSources_) {
      if (percentiles) percentiles->countListed(worker, allowed / 4);
    }
    listed = 0;
  }
  spillTablesOver(worker, allowed - listed);
}

void Aggregation::spillTablesOver(std::size_t worker, std::size_t allowed) {
  while (bytesHeldBy(worker) > allowed) {
    const auto largest =
        std::ranges::max_element(tables_, {}, [worker](const auto& table) { return table->bytesOf(worker); });
    (*largest)->spill(worker);
  }
}

void Aggregation::spillDownTo(std::size_t memory) {
  for (std::size_t worker = 0; worker < budget_.threads; ++worker) spillOver(worker, memory / budget_.threads);
}

void Aggregation::countListed(std::size_t table) {
  Percentiles* const percentiles = tableSources_[table].percentiles.get();
  std::size_t listed = 0;
  for (std::size_t worker = 0; percentiles != nullptr && worker < budget_.threads; ++worker)
    listed += percentiles->listedBytes(worker);
  if (listed == 0) return;
  spillDownTo(budget_.memory / 2);
  forEachInParallel(listed < kMiB ? 1 : budget_.threads, budget_.threads, [&](std::size_t, std::size_t worker) {
    percentiles->countListed(worker, memoryForEachWorker_ / 2);
  });
}

void Aggregation::visitPieces(std::size_t table, const HashAggregate::Visitor& visitor) {
  countListed(table);
  tables_[table]->visitPieces(visitor);
}

void Aggregation::visit(std::size_t table, const HashAggregate::Visitor& visitor) {
  countListed(table);
  spillDownTo(budget_.memory / kVisitShares);
  tables_[table]->visit(budget_.memory / kVisitShares, visitor);
}

std::unique_ptr<Aggregation> Aggregation::rollUp(std::span<const std::size_t> needed, const KeyProjection& project) {
  auto result = std::make_unique<Aggregation>(specs_, budget_.share(2 * kVisitShares));
  // The groups of a lone `distinct` or percentile may exist only in its value table, so that table is always needed.
  std::set<std::size_t> tables = {0, specs_.size() == 1 ? tableOfAggregate_[0] : 0};
  for (const std::size_t aggregate : needed) tables.insert(tableOfAggregate_[aggregate]);
  for (const std::size_t table : tables) result->absorbTable(*this, table, project);
  result->finalize();
  return result;
}

void Aggregation::finalize() {
  for (std::size_t table = 1; table < tables_.size(); ++table) {
    if (tableSources_[table].kind == AggregateKind::kDistinct) {
      finalizeDistinct(table);
    } else {
      finalizePercentiles(table);
    }
    tables_[table]->release();
  }
}

// Updates the main table's states of `groups`. Only the main table may spill here, as a value table is being visited.
void Aggregation::updateMainTable(std::size_t thread, std::span<const std::string_view> groups,
                                  const std::function<void(char* const* states)>& update) {
  PerRow<char*> states;
  tables_[0]->findOrAdd(thread, groups, states.data());
  update(states.data());
  if (tables_[0]->bytesOf(thread) > memoryForEachWorker_ / kVisitShares) tables_[0]->spill(thread);
}

void Aggregation::finalizeDistinct(std::size_t table) {
  visit(table, [&](std::size_t thread, const Groups& pairs) {
    Texts groups;
    for (std::size_t i = 0; i < pairs.size; ++i) groups[i] = groupOf(table, pairs.keys[i]);
    updateMainTable(thread, std::span(groups).first(pairs.size), [&](char* const* states) {
      for (std::size_t i = 0; i < specs_.size(); ++i) {
        const auto& [function, offset] = layoutOf(0).parts()[i];
        if (tableOfAggregate_[i] == table) function->update({states, offset}, firstRows(pairs.size), {});
      }
    });
  });
}

void Aggregation::finalizePercentiles(std::size_t table) {
  std::vector<Decimal> percents;
  std::vector<StateLayout::Part> parts;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    if (tableOfAggregate_[i] != table) continue;
    percents.push_back(specs_[i].percent);
    parts.push_back(layoutOf(0).parts()[i]);
  }
  spillDownTo(budget_.memory / kVisitShares);
  const auto take = [&](std::size_t thread, std::span<const std::string_view> groups, std::span<const Column> columns) {
    updateMainTable(thread, groups, [&](char* const* states) {
      for (std::size_t i = 0; i < parts.size(); ++i)
        parts[i].function->update({states, parts[i].offset}, firstRows(groups.size()), &columns[i]);
    });
  };
  tableSources_[table].percentiles->finalize(percents, budget_.share(kVisitShares), take);
}

void Aggregation::release() {
  for (const auto& table : tables_) table->release();
}

Value Aggregation::finish(std::size_t aggregate, const char* state) const {
  const auto& [function, offset] = layoutOf(0).parts()[aggregate];
  return function->finish(state + offset);
}

}  // namespace logmill

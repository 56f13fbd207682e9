// Fragments are dealt out among sorters by the hash of their visitor, and sorted by that hash and their first time.
// Each sorter is then walked by one thread. A fragment goes on with its visitor's visit unless it starts more than the
// gap after the latest page view so far. Fragments may overlap, or be pieces of one group, and that does no harm: none
// has a longer pause within it.
#include "result/visits.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "aggregate/group_table.h"
#include "aggregate/resource_budget.h"
#include "aggregate/sorter.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "base/checksum.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text/text.h"
#include "exec/combiner.h"
#include "exec/filter.h"
#include "plan/group_key.h"
#include "query/query.h"
#include "query/visit_plan.h"
#include "result/visit_binder.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::size_t kMostSorters = 32;
constexpr std::size_t kLeastSorterMemory = kMiB;
constexpr std::size_t kHashBytes = sizeof(std::uint64_t);

// In a sorter its key is the hash, the time, and in a funnel the page and a mark for each step. The rest is its
// payload.
struct Fragment {
  std::string_view visitor;
  Instant first;
  Instant last;
  std::uint64_t views;
  std::string_view firstPage;
  std::string_view lastPage;
  std::string_view stepMarks;
};

// Of one page at one instant, the earlier step comes first.
constexpr char kTakesStep = '0';
constexpr char kMissesStep = '1';

class FragmentCodec {
 public:
  FragmentCodec(Aggregation& fragments, const ResultSchema& schema)
      : fragments_(fragments), plan_(*schema.visits), parts_(schema.keys.size()) {}

  // Returns the hash.
  std::uint64_t encode(std::string_view groupKey, const char* state, std::string& key, std::string& payload) {
    splitKey(groupKey, parts_);
    const std::span<const std::string_view> after = std::span(parts_).last(plan_.keysAfterVisitor());
    const std::size_t start = payload.size();
    for (std::size_t place = plan_.gap ? 1 : 0; place + after.size() < parts_.size(); ++place)
      appendString(payload, parts_[place]);
    const std::size_t visitorSize = payload.size() - start;
    const std::uint64_t hash = checksum(std::string_view(payload).substr(start), seed_);

    appendFixed(key, hash);
    appendFixed(key, __builtin_bswap64(static_cast<std::uint64_t>(timeIn(VisitPlan::kFirstTime, state)) ^ kSignBit));
    if (!after.empty()) {
      key += after[0];
      for (const std::string_view step : after.subspan(1)) key += step.empty() ? kMissesStep : kTakesStep;
    }
    for (std::size_t slot = VisitPlan::kFirstPage; slot < plan_.slotCount(); ++slot)
      appendString(payload, fragments_.finish(slot, state).text);
    appendFixed(payload, Tail{timeIn(VisitPlan::kLastTime, state), viewsIn(state), visitorSize});
    return hash;
  }

  static Fragment decode(std::string_view key, std::string_view payload, std::size_t steps) {
    const auto tail = load<Tail>(endOf(payload) - sizeof(Tail));
    ByteReader pages(between(payload.data() + tail.visitorSize, endOf(payload) - sizeof(Tail)));
    return {.visitor = payload.substr(0, tail.visitorSize),
            .first = static_cast<Instant>(__builtin_bswap64(load<std::uint64_t>(key.data() + kHashBytes)) ^ kSignBit),
            .last = tail.last,
            .views = tail.views,
            .firstPage = pages.done() ? "" : pages.string(),
            .lastPage = pages.done() ? "" : pages.string(),
            .stepMarks = key.substr(key.size() - steps)};
  }

 private:
  static constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

  struct Tail {
    Instant last;
    std::uint64_t views;
    std::uint64_t visitorSize;
  };

  [[nodiscard]] Instant timeIn(VisitPlan::Slot slot, const char* state) const {
    const Decimal seconds = fragments_.finish(slot, state).number;
    if (!isInCalendar(seconds)) throw DamagedBytes();
    return instantOf(seconds);
  }

  [[nodiscard]] std::uint64_t viewsIn(const char* state) const {
    return wholeCountOf(fragments_.finish(VisitPlan::kViews, state).number);
  }

  Aggregation& fragments_;
  const VisitPlan& plan_;
  std::vector<std::string_view> parts_;
  std::uint64_t seed_ = processSeed();
};

struct SharedSorter {
  explicit SharedSorter(const ResourceBudget& budget) : sorter(budget) {}

  std::mutex mutex;
  Sorter sorter;
};

// A batch is put in the order of its sorters, so that each is locked once.
void deal(Aggregation& fragments, const ResultSchema& schema, std::deque<SharedSorter>& sorters) {
  fragments.visitPieces(0, [&](std::size_t /*thread*/, const Groups& groups) {
    thread_local std::string keys;
    thread_local std::string payloads;
    keys.clear();
    payloads.clear();
    std::array<std::size_t, kBatchRows + 1> keyStarts{};
    std::array<std::size_t, kBatchRows + 1> payloadStarts{};
    std::array<Selection, kMostSorters> rowsOfSorter;
    FragmentCodec codec(fragments, schema);
    for (Row row = 0; row < groups.size; ++row) {
      rowsOfSorter[codec.encode(groups.keys[row], groups.states[row], keys, payloads) % sorters.size()].add(row);
      keyStarts[row + 1] = keys.size();
      payloadStarts[row + 1] = payloads.size();
    }
    for (std::size_t number = 0; number < sorters.size(); ++number) {
      const std::lock_guard lock(sorters[number].mutex);
      for (const Row row : rowsOfSorter[number]) {
        sorters[number].sorter.add(0, between(&keys[keyStarts[row]], &keys[keyStarts[row + 1]]),
                                   between(&payloads[payloadStarts[row]], &payloads[payloadStarts[row + 1]]));
      }
    }
  });
}

// Runs one query on the visits of one thread.
class VisitQuery {
 public:
  VisitQuery(const VisitPlan& plan, const Query& query, Aggregation& groups, std::size_t thread)
      : binder_(plan), filter_(query.filter, binder_), combiner_(query, binder_, nullptr, groups, thread) {}

  void add(const Visit& visit) {
    binder_.add(batchSize_++, visit);
    if (batchSize_ == kBatchRows) flush();
  }

  void flush() {
    if (batchSize_ == 0) return;
    states_.reset(batchSize_);
    binder_.start(states_.rows);
    filter_.apply(states_);
    combiner_.add(states_, binder_.scratch());
    for (Row row = 0; row < batchSize_; ++row) pageViews_[states_.verdicts[row]] += binder_.viewsOf(row);
    batchSize_ = 0;
  }

  [[nodiscard]] const Counters& pageViews() const { return pageViews_; }

 private:
  VisitBinder binder_;
  Filter filter_;
  Combiner combiner_;
  RowStates states_{};
  Row batchSize_ = 0;
  Counters pageViews_;
};

// Puts the fragments of one sorter together.
class Walker {
 public:
  Walker(const VisitPlan& plan, std::size_t sorterNumber, std::deque<VisitQuery>& counters)
      : plan_(plan), counters_(counters), lastVisitor_(sorterNumber) {}

  void walk(Sorter& sorter) {
    sorter.drain([this](std::string_view key, std::string_view payload) {
      if (std::exchange(hash_, load<std::uint64_t>(key.data())) != load<std::uint64_t>(key.data())) endVisits();
      take(FragmentCodec::decode(key, payload, plan_.steps));
      return true;
    });
    endVisits();
    for (VisitQuery& counter : counters_) counter.flush();
  }

 private:
  void take(const Fragment& fragment) {
    const std::span<Visit> open = std::span(visits_).first(openCount_);
    const auto place =
        static_cast<std::size_t>(std::ranges::find(open, fragment.visitor, &Visit::visitor) - open.begin());
    if (place == visits_.size()) visits_.emplace_back();
    Visit& visit = visits_[place];
    if (place == openCount_) {
      ++openCount_;
      visit.visitor = fragment.visitor;
      visit.visitorNumber = lastVisitor_ += kMostSorters;
      begin(visit, fragment, /*isNew=*/true);
    } else if (plan_.gap && fragment.first - visit.last > *plan_.gap) {
      end(visit);
      begin(visit, fragment, /*isNew=*/false);
    } else {
      if (fragment.first == visit.first && fragment.firstPage < visit.firstPage) visit.firstPage = fragment.firstPage;
      if (fragment.last > visit.last || (fragment.last == visit.last && fragment.lastPage > visit.lastPage))
        endWith(visit, fragment);
    }
    visit.views += fragment.views;
    const std::string_view marks = fragment.stepMarks;
    for (auto left = fragment.views; left > 0 && visit.step < marks.size() && marks[visit.step] == kTakesStep; --left)
      ++visit.step;
  }

  static void begin(Visit& visit, const Fragment& fragment, bool isNew) {
    visit.first = fragment.first;
    visit.firstPage = fragment.firstPage;
    visit.views = visit.step = 0;
    visit.isNew = isNew;
    endWith(visit, fragment);
  }

  static void endWith(Visit& visit, const Fragment& fragment) {
    visit.last = fragment.last;
    visit.lastPage = fragment.lastPage;
  }

  void end(const Visit& visit) {
    for (VisitQuery& counter : counters_) counter.add(visit);
  }

  void endVisits() {
    for (const Visit& visit : std::span(visits_).first(std::exchange(openCount_, 0))) end(visit);
  }

  const VisitPlan& plan_;
  std::deque<VisitQuery>& counters_;
  std::uint64_t lastVisitor_;

  // Those of the visitors with this hash, of whom there is all but always one.
  std::uint64_t hash_ = 0;
  std::vector<Visit> visits_;
  std::size_t openCount_ = 0;
};

}  // namespace

std::vector<GroupedVisits> groupVisits(Aggregation& fragments, std::span<const ResultSchema* const> schemas) {
  // The fragments may have a third of the memory, which leaves one for the sorters and one for the new groups.
  const ResourceBudget third = fragments.budget().share(3);
  fragments.spillDownTo(third.memory);
  const std::size_t count = std::clamp<std::size_t>(third.memory / kLeastSorterMemory, 1, kMostSorters);
  std::deque<SharedSorter> sorters;
  while (sorters.size() < count) sorters.emplace_back(ResourceBudget{1, third.memory / count, third.tempDir});
  deal(fragments, *schemas[0], sorters);

  std::deque<Query> queries;
  std::vector<GroupedVisits> results;
  for (const ResultSchema* schema : schemas) {
    Query& query = queries.emplace_back(schema->visits->query);
    query.schema.period = schema->period;
    query.filter.since = schema->period.since;
    query.filter.until = schema->period.until;
    results.push_back({query.schema, std::make_unique<Aggregation>(query.schema.specs(), third.share(schemas.size()))});
  }
  std::vector<std::deque<VisitQuery>> counters(third.threads);
  forEachInParallel(third.threads, count, [&](std::size_t thread, std::size_t number) {
    for (std::size_t each = counters[thread].size(); each < schemas.size(); ++each)
      counters[thread].emplace_back(*schemas[each]->visits, queries[each], *results[each].groups, thread);
    Walker(*schemas[0]->visits, number, counters[thread]).walk(sorters[number].sorter);
  });
  for (const std::deque<VisitQuery>& ofThread : counters) {
    for (std::size_t each = 0; each < ofThread.size(); ++each) results[each].pageViews += ofThread[each].pageViews();
  }
  return results;
}

}  // namespace logmill

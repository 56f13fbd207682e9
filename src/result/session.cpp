// Fragments are partitioned by visitor, and sorted by the visitor's hash and their first time. A fragment continues its
// visitor's visit unless it starts more than the gap after the latest page view so far. Fragments may overlap, or be
// pieces of one group. That does no harm, since no fragment has a longer pause within it.
#include "result/session.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "aggregate/group_table.h"
#include "aggregate/resource_budget.h"
#include "aggregate/sort_key.h"
#include "aggregate/sorter.h"
#include "base/arena.h"
#include "base/batch.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "exec/binder.h"
#include "exec/combiner.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "functions/pack.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "plan/result_schema.h"
#include "result/partitioned_sorter.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::size_t kHashBytes = sizeof(std::uint64_t);

// In the sorter, a fragment's key is the visitor's hash, the time, and in a funnel the page and a mark for each step.
// The rest of the fragment is its payload.
struct Fragment {
  std::string_view visitor;
  Instant first;
  Instant last;
  std::uint64_t views;
  std::string_view firstPage;
  std::string_view lastPage;
  std::string_view totals;  // One Decimal for each page total.
  std::string_view stepMarks;
};

// Among views of one page at one instant, these marks sort the view that takes the earlier step first.
constexpr char kTakesStep = '0';
constexpr char kMissesStep = '1';

class FragmentCodec {
 public:
  FragmentCodec(Aggregation& fragments, const ResultSchema& schema, const SessionStage& session)
      : fragments_(fragments), session_(session), parts_(schema.keys.size()) {}

  // Appends a fragment's sort key and payload, and returns the hash of its visitor.
  std::uint64_t encode(std::string_view groupKey, const char* state, std::string& key, std::string& payload) {
    splitKey(groupKey, parts_);
    const std::span<const std::string_view> after = std::span(parts_).last(session_.keysAfterVisitor());
    const std::size_t start = payload.size();
    for (std::size_t index = session_.gap ? 1 : 0; index + after.size() < parts_.size(); ++index)
      appendString(payload, parts_[index]);
    const std::size_t visitorSize = payload.size() - start;
    const std::uint64_t hash = checksum(std::string_view(payload).substr(start), seed_);

    appendFixed(key, hash);
    appendFixed(key, sortableTime(timeIn(SessionStage::kFirstTime, state)));
    if (!after.empty()) {
      key += after[0];
      for (const std::string_view step : after.subspan(1)) key += step.empty() ? kMissesStep : kTakesStep;
    }
    for (std::size_t slot = SessionStage::kFirstPage; slot < session_.slotCount(); ++slot)
      appendString(payload, fragments_.finish(slot, state).text);
    for (std::size_t total = 0; total < session_.totals.size(); ++total)
      appendFixed(payload, fragments_.finish(session_.slotCount() + total, state).number);
    const std::uint64_t views = wholeCountOf(fragments_.finish(SessionStage::kViews, state).number);
    appendFixed(payload, Tail{timeIn(SessionStage::kLastTime, state), views, visitorSize});
    return hash;
  }

  static Fragment decode(std::string_view key, std::string_view payload, const SessionStage& session) {
    const auto tail = load<Tail>(endOf(payload) - sizeof(Tail));
    const char* const totals = endOf(payload) - sizeof(Tail) - session.totals.size() * sizeof(Decimal);
    ByteReader pages(between(payload.data() + tail.visitorSize, totals));
    return {.visitor = payload.substr(0, tail.visitorSize),
            .first = readSortableTime(key.data() + kHashBytes),
            .last = tail.last,
            .views = tail.views,
            .firstPage = pages.done() ? "" : pages.string(),
            .lastPage = pages.done() ? "" : pages.string(),
            .totals = between(totals, endOf(payload) - sizeof(Tail)),
            .stepMarks = key.substr(key.size() - session.funnelSteps)};
  }

 private:
  struct Tail {
    Instant last;
    std::uint64_t views;
    std::uint64_t visitorSize;
  };

  [[nodiscard]] Instant timeIn(SessionStage::AggregateIndex slot, const char* state) const {
    const Decimal seconds = fragments_.finish(slot, state).number;
    if (!isInCalendar(seconds)) throw DamagedBytes();
    return instantOf(seconds);
  }

  Aggregation& fragments_;
  const SessionStage& session_;
  std::vector<std::string_view> parts_;
  std::uint64_t seed_ = processSeed();
};

struct Visit {
  std::string visitor;  // The parts of the visitor's key, each with its size in front.
  std::uint64_t visitorNumber = 0;
  Instant first = 0;
  Instant last = 0;
  std::uint64_t views = 0;
  std::size_t step = 0;
  bool isNew = false;
  // These two hold packed values, which an Unpacker reads.
  std::string firstPage;
  std::string lastPage;
  std::vector<std::optional<Decimal>> totals;  // A total that has overflowed is empty.
};

// Binds a query to batches of visits. Bind all expressions first. Then for each batch `add` its visits, call `start`,
// and ask for values.
class VisitBinder final : public Binder {
 public:
  // The stage must outlive the binder.
  VisitBinder(const SessionStage& session, const Zone& zone)
      : Binder(zone), session_(session), carried_(session.carried.size()), totals_(session.totals.size()) {}

  // Row 0 begins a new batch.
  void add(Row row, const Visit& visit) {
    using enum VisitField;
    if (row == 0) scratch_.clear();
    views_[row] = visit.views;
    if (Column* column = columnOf(kTime)) column->setNumber(row, secondsOf(visit.first), Tag::kTime);
    if (Column* column = columnOf(kLength)) column->setNumber(row, secondsOf(visit.last - visit.first));
    if (Column* column = columnOf(kViews)) column->setNumber(row, Decimal{visit.views} * kDecimalOne);
    if (Column* column = columnOf(kStep)) column->setNumber(row, Decimal{visit.step} * kDecimalOne);
    if (Column* column = columnOf(kBounce)) column->set(row, tagOf(visit.views == 1));
    if (Column* column = columnOf(kNew)) column->set(row, tagOf(visit.isNew));
    if (Column* column = columnOf(kVisitor)) column->setText(row, nameOf(visit.visitor));
    if (Column* column = columnOf(kVisitorNumber))
      column->setText(row,
                      scratch_.copy({reinterpret_cast<const char*>(&visit.visitorNumber), sizeof visit.visitorNumber}));
    if (Column* column = columnOf(kExit)) column->setText(row, Unpacker(visit.lastPage).first(scratch_));
    for (std::size_t index = 0; index < totals_.size(); ++index) {
      const std::optional<Decimal> total = visit.totals[index];
      if (totals_[index] != nullptr)
        totals_[index]->setNumber(row, total.value_or(0), total ? Tag::kNumber : Tag::kBadNumber);
    }
    if (session_.slotCount() <= SessionStage::kFirstPage) return;

    Unpacker values(visit.firstPage);
    const std::string_view entry = values.first(scratch_);
    if (Column* column = columnOf(kEntry)) column->setText(row, entry);
    for (Column* column : carried_) {
      const Value value = values.next();
      if (column != nullptr) column->set(row, value, scratch_);
    }
  }

  void start(const Selection& rows) { startBatch(rows, scratch_); }

  Arena& scratch() { return scratch_; }
  [[nodiscard]] std::uint64_t viewsOf(Row row) const { return views_[row]; }

 private:
  Node& bindLeaf(const Expression& leaf) override {
    using enum VisitField;
    if (leaf.kind == Expression::Kind::kRecordTime) return bindLeaf(expressionOf(kTime));
    Node::Traits traits{.secondsExponent = leaf.staticType.unit == Unit::kSeconds ? std::optional(0) : std::nullopt,
                        .name = leaf.name};
    const auto field = static_cast<VisitField>(leaf.column);
    const bool isCarried = leaf.kind == Expression::Kind::kCarried;
    const bool isTotal = leaf.kind == Expression::Kind::kPageTotal;
    if (isCarried || isTotal) {
      traits.type = isCarried ? Type::kAny : Type::kNumber;
      traits.canFail = true;
    } else if (field == kBounce || field == kNew) {
      traits.type = Type::kBoolean;
    } else if (leaf.staticType.type != KeyType::kText) {
      traits.type = field == kTime ? Type::kTime : Type::kNumber;
    }
    Node& node = shared(leaf.canonical, traits, [](Rows, Column&, Arena&) {});
    Column*& column =
        isCarried ? carried_.at(leaf.column) : (isTotal ? totals_.at(leaf.column) : fields_.at(leaf.column));
    column = &node.column();
    return node;
  }

  Column* columnOf(VisitField field) { return fields_.at(static_cast<std::size_t>(field)); }

  // Returns the parts of the visitor's key, joined by spaces.
  std::string_view nameOf(std::string_view visitor) {
    char* const start = scratch_.allocate(2 * visitor.size());
    char* to = start;
    for (ByteReader parts(visitor); !parts.done();) {
      const std::string_view part = parts.string();
      if (to != start) *to++ = ' ';
      to = std::ranges::copy(part.empty() ? "-" : part, to).out;
    }
    return between(start, to);
  }

  const SessionStage& session_;
  Arena scratch_;
  PerRow<std::uint64_t> views_{};
  // The columns of the bound nodes, which `add` fills. Null for the fields that nothing uses.
  std::array<Column*, kVisitFieldCount> fields_{};
  std::vector<Column*> carried_;
  std::vector<Column*> totals_;
};

// Runs the stages that follow a plan's Session stage on the visits of one thread.
class VisitQuery {
 public:
  VisitQuery(const Plan& plan, Aggregation& groups, std::size_t thread)
      : binder_(*plan.find<SessionStage>(), plan.schema().zone),
        filter_(*findStage<FilterStage>(plan.groupStages()), binder_),
        combiner_(upToAggregate(plan.groupStages()), binder_, groups, thread) {}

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

// Joins the fragments of one shard into visits.
class VisitBuilder {
 public:
  VisitBuilder(const SessionStage& session, std::size_t shard, std::deque<VisitQuery>& queries)
      : session_(session), queries_(queries), lastVisitor_(shard) {}

  void build(Sorter& sorter) {
    sorter.drain([this](std::string_view key, std::string_view payload) {
      const auto hash = load<std::uint64_t>(key.data());
      if (std::exchange(hash_, hash) != hash) endVisits();
      take(FragmentCodec::decode(key, payload, session_));
      return true;
    });
    endVisits();
    for (VisitQuery& query : queries_) query.flush();
  }

 private:
  void take(const Fragment& fragment) {
    const std::span<Visit> open = std::span(visits_).first(openCount_);
    const auto index =
        static_cast<std::size_t>(std::ranges::find(open, fragment.visitor, &Visit::visitor) - open.begin());
    if (index == visits_.size()) visits_.emplace_back();
    Visit& visit = visits_[index];
    if (index == openCount_) {
      ++openCount_;
      visit.visitor = fragment.visitor;
      visit.visitorNumber = lastVisitor_ += PartitionedSorter::kMostShards;
      begin(visit, fragment, /*isNew=*/true);
    } else if (session_.gap && fragment.first - visit.last > *session_.gap) {
      end(visit);
      begin(visit, fragment, /*isNew=*/false);
    } else {
      if (fragment.first == visit.first && fragment.firstPage < visit.firstPage) visit.firstPage = fragment.firstPage;
      if (fragment.last > visit.last || (fragment.last == visit.last && fragment.lastPage > visit.lastPage))
        endWith(visit, fragment);
    }
    visit.views += fragment.views;
    for (std::size_t each = 0; each < visit.totals.size(); ++each) {
      if (std::optional<Decimal>& total = visit.totals[each])
        total = sumOf(*total, load<Decimal>(&fragment.totals[each * sizeof(Decimal)]));
    }
    const std::string_view marks = fragment.stepMarks;
    for (auto left = fragment.views; left > 0 && visit.step < marks.size() && marks[visit.step] == kTakesStep; --left)
      ++visit.step;
  }

  static void begin(Visit& visit, const Fragment& fragment, bool isNew) {
    visit.first = fragment.first;
    visit.firstPage = fragment.firstPage;
    visit.views = visit.step = 0;
    visit.totals.assign(fragment.totals.size() / sizeof(Decimal), Decimal{0});
    visit.isNew = isNew;
    endWith(visit, fragment);
  }

  static void endWith(Visit& visit, const Fragment& fragment) {
    visit.last = fragment.last;
    visit.lastPage = fragment.lastPage;
  }

  void end(const Visit& visit) {
    for (VisitQuery& query : queries_) query.add(visit);
  }

  void endVisits() {
    for (const Visit& visit : std::span(visits_).first(std::exchange(openCount_, 0))) end(visit);
  }

  const SessionStage& session_;
  std::deque<VisitQuery>& queries_;
  std::uint64_t lastVisitor_;

  // The open visits of the visitors with this hash. There is almost always just one.
  std::uint64_t hash_ = 0;
  std::vector<Visit> visits_;
  std::size_t openCount_ = 0;
};

}  // namespace

std::vector<GroupedVisits> groupVisits(Aggregation& fragments, std::span<const Plan> plans) {
  // The fragments may keep a third of the memory, which leaves one third for the sort and one for the new groups.
  const ResourceBudget third = fragments.budget().share(3);
  fragments.spillDownTo(third.memory);
  const SessionStage& session = *plans[0].find<SessionStage>();
  PartitionedSorter sorter(third);
  fragments.visitPieces(0, [&](std::size_t thread, const Groups& groups) {
    FragmentCodec codec(fragments, plans[0].storedSchema(), session);
    sorter.add(thread, groups.size, [&](Row row, std::string& key, std::string& payload) {
      return codec.encode(groups.keys[row], groups.states[row], key, payload);
    });
  });

  std::vector<GroupedVisits> results;
  for (const Plan& plan : plans)
    results.push_back({std::make_unique<Aggregation>(plan.schema().specs(), third.share(plans.size()))});
  std::vector<std::deque<VisitQuery>> queries(third.threads);
  sorter.drain([&](std::size_t thread, std::size_t number, Sorter& shard) {
    for (std::size_t each = queries[thread].size(); each < plans.size(); ++each)
      queries[thread].emplace_back(plans[each], *results[each].groups, thread);
    VisitBuilder(session, number, queries[thread]).build(shard);
  });
  for (const std::deque<VisitQuery>& ofThread : queries) {
    for (std::size_t each = 0; each < ofThread.size(); ++each) results[each].pageViews += ofThread[each].pageViews();
  }
  return results;
}

}  // namespace logmill

#include "report/aggregates.h"

#include <algorithm>
#include <span>

#include "base/arena.h"
#include "base/batch.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "commands/presets.h"
#include "format/field.h"
#include "query/planner.h"
#include "query/syntax/units.h"
#include "report/html/formatting.h"
#include "report/panels/panel.h"
#include "report/panels/timeline.h"
#include "result/executor.h"
#include "result/session.h"
#include "value/decimal.h"

namespace logmill {
namespace {

constexpr std::size_t kSizeOfDay = kBucketSizes.size() - 2;
static_assert(kBucketSizes[kSizeOfDay].every == "1d");

PanelSpec inBuckets(PanelSpec timeline, std::string_view every) {
  timeline.every = every;
  return timeline;
}

constexpr Bucket kAllTime{INT64_MIN, INT64_MAX};

std::unique_ptr<Aggregation> within(std::optional<Bucket> period, Aggregation& buckets, const ResultSchema& schema) {
  auto kept = std::make_unique<Aggregation>(schema.specs(), buckets.budget());
  addBuckets(buckets, schema, period.value_or(kAllTime), *kept, schema);
  return kept;
}

// The id of a hidden panel that counts the durations whose unit is not known.
constexpr std::string_view kWithoutUnit = "without-unit";

class NoOpOperator final : public Operator {
  void take(RowStates& /*states*/, Arena& /*scratch*/) override {}
};

PanelSpec daysOf(const PanelSpec& timeline) {
  PanelSpec days = inBuckets(timeline, "1d");
  days.id = "days";
  days.view = PanelSpec::View::kTable;
  days.title = "Days";
  days.keyTitle = "Day";
  return days;
}

}  // namespace

std::unique_ptr<Operator> ReportAggregates::WithoutUnit::bind(RecordBinder& binder, std::size_t worker) {
  const std::optional<Field> duration = binder.schema().find("duration");
  return duration && duration->secondsExponent != 0 ? inner_.bind(binder, worker) : std::make_unique<NoOpOperator>();
}

std::unique_ptr<Operator> ReportAggregates::FilesUsed::bind(RecordBinder& binder, std::size_t /*worker*/) {
  class NameCollector final : public Operator {
   public:
    NameCollector(FilesUsed& files, const RecordBinder& ofFile) : files_(files), binder_(ofFile) {}

    void take(RowStates& states, Arena& /*scratch*/) override {
      if (states.rows.empty() || binder_.origin().name == latest_) return;
      latest_ = binder_.origin().name;
      const std::lock_guard lock(files_.mutex);
      files_.names.insert(latest_);
    }

   private:
    FilesUsed& files_;
    const RecordBinder& binder_;
    std::string latest_;
  };
  return std::make_unique<NameCollector>(*this, binder);
}

ReportAggregates::ReportAggregates(const ReportQueries& queries, Catalog catalog, std::string every,
                                   const ResourceBudget& budget, AggregateConsumer::TimeRange window)
    : queries_(queries),
      catalog_(std::move(catalog)),
      every_(std::move(every)),
      period_(queries.ofRecords.periodAt(queries.ofRecords.spec.now)) {
  const bool hasTime = catalog_.totals.column("first").has_value();
  const bool slides = window == AggregateConsumer::TimeRange::kSliding;
  if (every_.empty() && slides)
    every_ = bucketFor(period_.present - period_.since.value_or(period_.present - kSecondsPerDay * kMicrosPerSecond));
  std::vector<PanelSpec> panels = {catalog_.totals, fieldsPanel(catalog_)};
  std::ranges::copy_if(catalog_.others, std::back_inserter(panels),
                       [](const PanelSpec& panel) { return !panel.isOfVisits || !panel.by.empty(); });
  // A duration that the user has set is in seconds.
  if (!queries.ofRecords.scan.definitions.find("duration"))
    panels.push_back({.id = kWithoutUnit, .measures = {{"count(duration?)", "duration"}}});
  if (hasTime && !every_.empty()) panels.push_back(inBuckets(catalog_.timeline, every_));
  if (hasTime && slides) panels.push_back(daysOf(catalog_.timeline));

  // With less memory, a hash aggregate would spill after every batch. Few panels ever use all of their share.
  constexpr std::size_t kLeastTableMemory = 768 * kKiB;
  // A panel of visits keeps a group for most page views, and so needs far more than any other.
  constexpr std::size_t kSharesOfVisits = 8;
  const bool hasVisits = std::ranges::any_of(panels, &PanelSpec::isOfVisits);
  ResourceBudget share = budget.share(panels.size() + kBucketSizes.size() + (hasVisits ? kSharesOfVisits - 1 : 0));
  share.memory = std::max(share.memory, std::min(share.threads * kLeastTableMemory, budget.memory / 8));
  ResourceBudget ofVisits = share;
  ofVisits.memory = std::min(share.memory * kSharesOfVisits, std::max(share.memory, budget.memory / 4));
  for (const PanelSpec& panel : panels)
    panelQueries_.emplace_back(panel, planOf(panel), panel.isOfVisits ? ofVisits : share, window);
  if (PanelQuery* const query = find(kWithoutUnit)) withoutUnit_.emplace(query->consumer);
  if (!hasTime || slides) return;
  TimelineCounter& counter = bySize_.emplace();
  for (const BucketSize& size : std::span(kBucketSizes).first(kSizeOfDay + 1))
    counter.addSize(size.every, planOf(inBuckets(catalog_.timeline, size.every)), share);
}

// The plan gets a fixed period, to match the panel's printed command, which has a time in place of an age.
Plan ReportAggregates::planOf(const PanelSpec& panel) const {
  Preset preset = panel.isOfVisits ? queryCommandNamed("visits")->presets.front() : Preset{{.where = panel.where}};
  preset.defaults.page = "redact(path)";
  preset.defaults.by = panel.by;
  preset.defaults.agg = aggregateList(panel);
  preset.defaults.sort = panel.sort;
  preset.defaults.every = panel.every;
  if (!panel.by.empty()) preset.defaults.top = kMostRanked;
  Plan plan = planQuery(panel.isOfVisits ? queries_.ofVisits : queries_.ofRecords, preset).plan;
  plan.setPeriod({period_.since, period_.until, period_.present});
  return plan;
}

std::vector<Consumer*> ReportAggregates::consumers() {
  std::vector<Consumer*> all;
  all.reserve(panelQueries_.size() + 2);
  for (PanelQuery& each : panelQueries_)
    all.push_back(each.panel.id == kWithoutUnit ? static_cast<Consumer*>(&withoutUnit_.value()) : &each.consumer);
  if (bySize_) all.push_back(&*bySize_);
  all.push_back(&filesUsed_);
  return all;
}

std::vector<StoredAggregation> ReportAggregates::tables() {
  std::vector<StoredAggregation> all = bySize_ ? bySize_->tables() : std::vector<StoredAggregation>();
  for (PanelQuery& each : panelQueries_)
    all.push_back({std::string(each.panel.id), &each.plan.storedSchema(), &each.consumer.groups()});
  return all;
}

void ReportAggregates::slideTo(const Period& window) {
  period_ = window;
  for (PanelQuery& each : panelQueries_) each.consumer.slideTo(window);
}

ReportAggregates::PanelQuery* ReportAggregates::find(std::string_view id) {
  const auto found = std::ranges::find_if(panelQueries_, [id](const PanelQuery& each) { return each.panel.id == id; });
  return found == panelQueries_.end() ? nullptr : &*found;
}

Panel ReportAggregates::computePanel(PanelQuery& query, bool isLast) {
  std::unique_ptr<Aggregation> groups = isLast ? query.consumer.take() : query.consumer.snapshot();
  ResultStats unused;
  if (std::unique_ptr<Aggregation> regrouped = runGroupStages(query.plan, *groups, unused))
    groups = std::move(regrouped);
  return panelFromGroups(query.panel, query.plan.schema(), query.plan.sort(), *groups);
}

// All panels of visits are computed from the page views that the first of them, the entry pages, has kept.
void ReportAggregates::addVisits(ReportResult& result) {
  std::vector<const PanelSpec*> panels;
  std::vector<Plan> plans;
  for (const PanelSpec& panel : catalog_.others) {
    if (panel.isOfVisits) plans.push_back(planOf(*panels.emplace_back(&panel)));
  }
  if (panels.empty()) return;
  const std::vector<GroupedVisits> visits = groupVisits(find(panels[0]->id)->consumer.groups(), plans);
  for (std::size_t each = 0; each < panels.size(); ++each)
    result.panels.push_back(
        panelFromGroups(*panels[each], plans[each].schema(), plans[each].sort(), *visits[each].groups));
}

std::unique_ptr<Aggregation> ReportAggregates::bucketsOf(const PanelSpec& panel, std::optional<Bucket> period) {
  const ResultSchema schema = planOf(panel).storedSchema();
  if (PanelQuery* const own = find(panel.id)) return within(period, *own->consumer.snapshot(), schema);
  const auto size = std::ranges::find(kBucketSizes, panel.every, &BucketSize::every) - kBucketSizes.begin();
  return bySize_.value().snapshot(static_cast<std::size_t>(size), schema, period.value_or(kAllTime));
}

Panel ReportAggregates::series(PanelSpec panel, std::optional<Bucket> period, Aggregation& buckets,
                               bool hasEmptyOnes) const {
  Plan plan = planOf(panel);
  if (period) plan.setPeriod({period->start, period->end, INT64_MAX});
  SortStage sort = plan.sort();
  sort.inTimeOrder = hasEmptyOnes;
  Panel withRows = panelFromGroups(std::move(panel), plan.schema(), sort, buckets);
  withRows.period = period;
  return withRows;
}

Panel ReportAggregates::timeline(std::optional<Bucket> period, Instant span) {
  std::string every = every_;
  if (every.empty()) {
    const auto* size = std::ranges::find(kBucketSizes, bucketFor(span), &BucketSize::every);
    while (!bySize_.value().canShow(static_cast<std::size_t>(size - kBucketSizes.begin()))) ++size;
    every = size->every;
  } else if (const Bucket any = bucketOf(0, parseSpan("--every", every), Zone());
             any.end - any.start > kLeastOutlierPause) {
    period.reset();  // One bucket could hold both outliers and ordinary traffic.
  }
  const PanelSpec spec = inBuckets(catalog_.timeline, every);
  Panel panel = series(spec, period, *bucketsOf(spec, period));
  panel.note = concat("For each ", bucketName(every));
  if (keepBusiestStretch(panel)) panel.note += concat("; only the busiest ", kMostBuckets, " in a row");
  return panel;
}

void ReportAggregates::addSeries(ReportResult& result) {
  const PanelSpec byDay = daysOf(catalog_.timeline);
  const std::unique_ptr<Aggregation> ofDays = bucketsOf(byDay, std::nullopt);
  ofDays->finalize();
  std::vector<PanelRow> allDays = series(byDay, std::nullopt, *ofDays->copy(), /*hasEmptyOnes=*/false).rows;
  std::ranges::sort(allDays, {}, [](const PanelRow& day) { return day.key.number; });
  const std::span<const PanelRow> traffic = daysOfTraffic(allDays);
  const Bucket whole = periodOf(traffic);
  const std::optional<Bucket> period = traffic.size() < allDays.size() ? std::optional(whole) : std::nullopt;
  result.period = whole;
  result.outliers = wholeCountOf(result.totals.rows.front().records());
  for (const PanelRow& day : traffic) result.outliers -= wholeCountOf(day.records());

  const Bucket asked =
      period ? Bucket() : planOf(catalog_.totals).storedSchema().period.withBothEnds().value_or(Bucket());
  result.panels.push_back(timeline(period, std::max(whole.end - kMicrosPerSecond - whole.start,
                                                    std::min(asked.end, period_.present) - asked.start - 1)));
  // The empty buckets of a window that is wider than the log would lower the means, and push the days out of sight.
  const std::optional<Bucket> covered = period_.since || period_.until ? whole : period;
  const Panel& hours =
      result.panels.emplace_back(series(find("hours")->panel, covered, *bucketsOf(find("hours")->panel, covered)));
  const auto busiestInWords = [this](std::span<const PanelRow> rows, std::string_view layout, std::string_view noun) {
    const PanelRow& row = busiestOf(rows);
    const auto asBusy = std::ranges::count(rows, row.records(), &PanelRow::records);
    return concat(
        readableTime(row.key.wallClock, layout), ", with ", counted(wholeCountOf(row.records()), catalog_.record),
        asBusy > 1 ? concat("; ", counted(static_cast<std::uint64_t>(asBusy - 1), noun), " had as many") : "");
  };
  const bool spansYears = traffic.front().key.wallClock.year() != traffic.back().key.wallClock.year();
  Panel days = series(byDay, covered, *within(covered, *ofDays, planOf(byDay).storedSchema()));
  days.highlight = concat(
      "The busiest day was ", busiestInWords(traffic, "%A %-d %B %Y", "later day"), ". The busiest hour began at ",
      busiestInWords(hours.rows, spansYears ? "%H:%M on %A %-d %B %Y" : "%H:%M on %A %-d %B", "later hour"), ".");
  days.note = keepLatestStretch(days) ? concat("The latest ", kMostBuckets) : "The latest first";
  std::ranges::reverse(days.rows);
  days.totalRows = days.rows.size();
  result.panels.push_back(std::move(days));
}

ReportResult ReportAggregates::result(bool isLast) {
  ReportResult result{computePanel(panelQueries_[0], isLast), computePanel(panelQueries_[1], isLast)};
  if (result.totals.rows.front().records() == 0) return result;
  if (PanelQuery* const query = find(kWithoutUnit))
    result.hasDurationsWithoutUnit = computePanel(*query, isLast).total("duration").number > 0;
  if (result.totals.column("first")) addSeries(result);
  for (const PanelSpec& panel : catalog_.others) {
    if (!panel.isOfVisits && panel.every.empty()) result.panels.push_back(computePanel(*find(panel.id), isLast));
  }
  addVisits(result);
  return result;
}

}  // namespace logmill

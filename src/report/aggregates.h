// Aggregates the groups of all of a report's panels in one job, and computes the panels' rows from them.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "engine/aggregate_consumer.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "report/panels/catalog.h"
#include "report/panels/panel.h"
#include "report/timeline_counter.h"
#include "store/groups.h"
#include "value/calendar.h"

namespace logmill {

// The same options, parsed for records and for visits.
struct ReportQueries {
  ParsedQuery ofRecords;
  ParsedQuery ofVisits;
};

struct ReportResult {
  Panel totals;
  Panel fields;
  std::vector<Panel> panels{};
  // The period that holds the bulk of the records, and the number of records that are dated far outside it.
  std::optional<Bucket> period{};
  std::uint64_t outliers = 0;
  bool hasDurationsWithoutUnit = false;
};

class ReportAggregates {
 public:
  // `every` is the timeline's bucket size, or empty to pick one that suits the log. `queries` must outlive this object.
  ReportAggregates(const ReportQueries& queries, Catalog catalog, std::string every, const ResourceBudget& budget,
                   AggregateConsumer::TimeRange window);

  // The first consumer counts all records, so the job's line counters come from it.
  std::vector<Consumer*> consumers();
  std::vector<StoredAggregation> tables();

  // These three may be called only between reads. After a call with `isLast`, nothing more can be read or stored.
  [[nodiscard]] std::vector<std::string> filesUsed() const {
    return {filesUsed_.names.begin(), filesUsed_.names.end()};
  }
  void slideTo(const Period& window);
  ReportResult result(bool isLast);

 private:
  struct PanelQuery {
    PanelQuery(PanelSpec own, Plan ofPanel, const ResourceBudget& budget, AggregateConsumer::TimeRange window)
        : panel(std::move(own)), plan(std::move(ofPanel)), consumer(plan, budget, window) {}

    PanelSpec panel;
    Plan plan;
    AggregateConsumer consumer;
  };

  // Passes on the records of the files that do not say what unit their durations have.
  class WithoutUnit final : public Consumer {
   public:
    explicit WithoutUnit(Consumer& inner) : inner_(inner) {}
    std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

   private:
    Consumer& inner_;
  };

  // Collects the names of the files that have records of the report's kind, unlike an error.log beside a web log.
  struct FilesUsed final : Consumer {
    std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

    std::mutex mutex;
    std::set<std::string> names;
  };

  [[nodiscard]] Plan planOf(const PanelSpec& panel) const;
  PanelQuery* find(std::string_view id);
  Panel computePanel(PanelQuery& query, bool isLast);
  void addVisits(ReportResult& result);
  std::unique_ptr<Aggregation> bucketsOf(const PanelSpec& panel, std::optional<Bucket> period);
  [[nodiscard]] Panel series(PanelSpec panel, std::optional<Bucket> period, Aggregation& buckets,
                             bool hasEmptyOnes = true) const;
  void addSeries(ReportResult& result);
  Panel timeline(std::optional<Bucket> period, Instant span);

  const ReportQueries& queries_;
  Catalog catalog_;
  std::string every_;
  Period period_;
  std::deque<PanelQuery> panelQueries_;
  std::optional<WithoutUnit> withoutUnit_;
  FilesUsed filesUsed_;
  std::optional<TimelineCounter> bySize_;  // Not set if the window slides, or the log has no time.
};

}  // namespace logmill

// The counting behind a report: the groups of all its panels from one pass, and their answers.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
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
#include "report/panels/spec.h"
#include "report/timeline_counter.h"
#include "store/groups.h"
#include "value/calendar.h"

namespace logmill {

// The same options, parsed for records and for visits.
struct ReportQueries {
  ParsedQuery ofRecords;
  ParsedQuery ofVisits;
};

struct Answers {
  Panel totals;
  Panel fields;
  std::vector<Panel> panels{};
  // The days of the traffic, and the records that are dated far from them.
  std::optional<Bucket> period{};
  std::uint64_t strays = 0;
  bool hasDurationsWithoutUnit = false;
};

class ReportAggregates {
 public:
  // `every` is the timeline's, or empty for the one that suits the log. The questions must outlive it.
  ReportAggregates(const ReportQueries& queries, Catalog catalog, std::string every, const ResourceBudget& budget,
                   AggregateConsumer::Window window);

  // The first counts all records.
  std::vector<Consumer*> consumers();
  std::vector<StoredTable> tables();

  // These two are for between reads. With `isLast`, nothing more can be read or stored.
  void slideTo(const Period& window);
  Answers answers(bool isLast);

 private:
  struct Counted {
    Counted(PanelSpec own, Plan ofPanel, const ResourceBudget& budget, AggregateConsumer::Window window)
        : panel(std::move(own)), plan(std::move(ofPanel)), grouping(plan, budget, window) {}

    PanelSpec panel;
    Plan plan;
    AggregateConsumer grouping;
  };

  // Passes on the records of the files that do not say what unit their durations have.
  class WithoutUnit final : public Consumer {
   public:
    explicit WithoutUnit(Consumer& inner) : inner_(inner) {}
    std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

   private:
    Consumer& inner_;
  };

  [[nodiscard]] Plan planOf(const PanelSpec& panel) const;
  Counted* find(std::string_view id);
  Panel answer(Counted& counted, bool isLast);
  void addVisits(Answers& answers);
  std::unique_ptr<Aggregation> bucketsOf(const PanelSpec& panel, std::optional<Bucket> period);
  [[nodiscard]] Panel series(PanelSpec panel, std::optional<Bucket> period, Aggregation& buckets,
                             bool hasEmptyOnes = true) const;
  void addSeries(Answers& answers);
  Panel timeline(std::optional<Bucket> period, Instant span);

  const ReportQueries& queries_;
  Catalog catalog_;
  std::string every_;
  Period period_;
  std::deque<Counted> counted_;
  std::optional<WithoutUnit> withoutUnit_;
  std::optional<TimelineCounter> bySize_;  // unless the window slides, or the log has no time
};

}  // namespace logmill

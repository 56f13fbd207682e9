// Turns a log into one HTML page, reading the input only once.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/presets.h"
#include "engine/aggregate_consumer.h"
#include "engine/consumer.h"
#include "input/option_files.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "query/spec.h"
#include "report/aggregates.h"
#include "report/html/page.h"
#include "report/panels/catalog.h"
#include "value/calendar.h"

namespace logmill {

struct ReportRequest {
  QuerySpec spec;  // The shared options, with no keys or aggregates.
  OptionFiles optionFiles;
  std::vector<std::string> files;
  std::string title{};
  // The user's options, for the commands that the page shows. They exclude --every, --tz, --since and --until.
  std::vector<std::string> filterWords{};
  std::vector<std::string> inputWords{};
  bool isLive = false;  // Pages are made as time passes, and not once at the query's present.
};

QueryCommand reportCommand();

class Report {
 public:
  // A mistake in the options is a usage error.
  explicit Report(ReportRequest request);

  // The query whose filters and input options all panels share.
  [[nodiscard]] const ParsedQuery& query() const { return queries_.ofRecords; }
  // The other options that decide the panels' groups, as text for the identity of a state.
  [[nodiscard]] std::string identity() const;

  // Starts the job, which must have been made from reportCommand() and query().
  void start(Job& job, std::vector<Observer> observers, AggregateConsumer::TimeRange window);

  // These two may be called only between reads. After a call with `isLast`, nothing more can be read or stored.
  void slideTo(const Period& window);
  std::string page(Job& job, const Diagnostics& diagnostics, bool isLast);
  // Returns a page for a followed log that has no record yet, and so no known kind. It needs no job.
  [[nodiscard]] std::string pageBeforeRecords() const;

 private:
  [[nodiscard]] ReportContent emptyContent(bool isLast) const;
  [[nodiscard]] std::vector<std::string> filterWords(std::optional<Bucket> period) const;
  void addCommands(ReportContent& content) const;

  ReportRequest request_;
  std::vector<std::string> sites_;
  ReportQueries queries_;
  Period window_;
  Catalog catalog_{};
  std::optional<ReportAggregates> aggregates_;
};

}  // namespace logmill

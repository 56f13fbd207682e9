// A log as one page, from one pass over the input.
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
  QuerySpec spec;  // It has no keys or aggregates.
  OptionFiles optionFiles;
  std::vector<std::string> files;
  std::string title{};
  // The user's options, for the commands that the page shows; without --every, --tz, --since and --until.
  std::vector<std::string> filterWords{};
  std::vector<std::string> inputWords{};
};

QueryCommand reportCommand();

class Report {
 public:
  // A mistake in the options is a usage error.
  explicit Report(ReportRequest request);

  // What all panels share.
  [[nodiscard]] const ParsedQuery& query() const { return queries_.ofRecords; }
  // What else decides their groups.
  [[nodiscard]] std::string identity() const;

  // Starts the pass, which is of `reportCommand` and `query`.
  void start(Job& job, std::vector<Observer> observers, AggregateConsumer::Window window);

  // These two are for between reads. With `isLast`, nothing more can be read or stored.
  void slideTo(const Period& window);
  std::string page(Job& job, const Diagnostics& diagnostics, bool isLast);

 private:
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

// A log as one page, from one pass over the input.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/diagnostics.h"
#include "commands/job.h"
#include "commands/recipe.h"
#include "engine/consumer.h"
#include "engine/grouping.h"
#include "query/parsed_query.h"
#include "report/aggregates.h"
#include "report/html/page.h"
#include "report/panels/catalog.h"
#include "value/calendar.h"

namespace logmill {

struct ReportRequest {
  QuerySpec query;  // with no keys or aggregates
  std::vector<std::string> files;
  std::string title{};
  std::string sites{};  // as --site has them
  // The user's options, for the commands that the page shows; without --every, --tz, --since and --until.
  std::vector<std::string> filterWords{};
  std::vector<std::string> inputWords{};
};

Recipe reportRecipe();

class Report {
 public:
  // A mistake in the options is a usage error.
  explicit Report(ReportRequest request);

  // What all panels share.
  [[nodiscard]] const ParsedQuery& question() const { return questions_.ofRecords; }
  // What else decides their groups.
  [[nodiscard]] std::string identity() const;

  // Starts the pass, which is of `reportRecipe` and `question`.
  void start(Job& job, std::vector<Observer> observers, Grouping::Window window);

  // These two are for between reads. With `isLast`, nothing more can be read or stored.
  void slideTo(const TimeWindow& window);
  std::string page(Job& job, const Diagnostics& diagnostics, bool isLast);

 private:
  [[nodiscard]] std::vector<std::string> filterWords(std::optional<Bucket> period) const;
  void addCommands(ReportContent& content) const;

  ReportRequest request_;
  std::vector<std::string> sites_;
  ReportQuestions questions_;
  TimeWindow window_;
  Catalog catalog_{};
  std::optional<ReportAggregates> aggregates_;
};

}  // namespace logmill

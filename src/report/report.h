// A web log's traffic as one page, from one pass over the input.
#pragma once

#include <string>
#include <vector>

#include "engine/run.h"
#include "report/page.h"

namespace logmill {

struct ReportRequest {
  QueryText query;  // with no keys or aggregates
  std::vector<std::string> files;
  // The user's options, for the commands that the page shows; without --tz, --since and --until.
  std::vector<std::string> filterWords{};
  std::vector<std::string> readingWords{};
};

class Report {
 public:
  // A mistake in the options is a usage error.
  explicit Report(ReportRequest request);

  // What all panels share.
  [[nodiscard]] const Query& base() const { return base_; }

  // Executes the run. Input that is no web log is a usage error.
  std::string make(Run& run, Sink* rejects);

 private:
  void ask(Panel panel, bool hasTime);
  void askAll(bool hasTime);
  Panel answer(Run& run, std::size_t number) const;
  void addTimeline(Run& run, ReportContent& content) const;
  [[nodiscard]] std::string commandEnding() const;

  ReportRequest request_;
  Query base_;
  std::vector<Panel> panels_;
  std::vector<Query> queries_;  // one for each panel
};

}  // namespace logmill

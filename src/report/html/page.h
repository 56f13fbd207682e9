// Lays out the computed panels as one HTML page.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.h"
#include "functions/geoip.h"
#include "report/panels/panel.h"
#include "value/calendar.h"

namespace logmill {

struct ReportContent {
  std::string_view kind;
  std::string_view record;  // The noun for one record, such as "request".
  std::string title;        // The title that the user gave, if any.
  std::string source;       // A description of the input files.
  std::string filter;       // The options that filter out records, if any.
  Zone zone;
  Instant made = 0;
  bool reloads = false;            // A newer page will take this one's place.
  std::optional<Bucket> period{};  // The period that holds the bulk of the records.
  std::uint64_t outliers = 0;      // The number of records outside `period`.
  Panel totals{};
  std::vector<Panel> panels{};
  Account account{};
  bool isOfAllRuns = false;   // The numbers cover all runs of a state file, not only this run.
  bool includesBots = false;  // The log has no user agents, so the numbers for people are those of all clients.
  std::vector<std::string> warnings{};
  std::vector<std::string> hints{};  // What the reader should know, and the option that would help.
  std::set<GeoIpDatabases::Credit> credits{};
  std::string accountCommand{};
};

std::string reportPage(const ReportContent& content);

// Returns a page that has only the heading, and says that there is no record yet.
std::string waitingPage(const ReportContent& content);

}  // namespace logmill

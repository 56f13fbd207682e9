// Lists the queries that make up a report. A state keeps each panel's groups under its id, so a change to a panel's
// query needs a migration in store/upgrade.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/panels/panel.h"

namespace logmill {

struct Catalog {
  std::string_view kind;    // The kind of report, for the heading.
  std::string_view record;  // The noun for one record, such as "request".
  PanelSpec totals;
  PanelSpec timeline;  // It has no bucket size yet. With buckets of a day, it gives the daily totals.
  std::vector<PanelSpec> others;
  // What a record must have so that every panel can count it: an expression for --require, and the field that it reads.
  std::vector<std::pair<std::string, std::string_view>> requirements;
};

// `sites` are the user's own domains, whose links do not count as referrals.
Catalog webCatalog(std::span<const std::string> sites);
Catalog applicationCatalog();

// Returns a hidden panel that shows which fields the log has. For each field that a panel or a measure needs, it has a
// measure of the same name, which counts the records that have the field.
PanelSpec fieldsPanel(const Catalog& catalog);

}  // namespace logmill

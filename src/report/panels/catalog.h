// The questions that the report asks. A state keeps each panel's groups under its id, so a change to a panel's query
// needs a migration.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/panels/spec.h"

namespace logmill {

struct Catalog {
  std::string_view kind;    // for the heading
  std::string_view record;  // what one is called
  PanelSpec totals;
  PanelSpec timeline;  // with no size of bucket yet. That of a day gives the daily totals.
  std::vector<PanelSpec> others;
  // What a record must have for every panel to be able to count it, as --require takes it, and the field in it.
  std::vector<std::pair<std::string, std::string_view>> requirements;
};

// `sites` are the domains whose links are no referrals.
Catalog webCatalog(std::span<const std::string> sites);
Catalog applicationCatalog();

// For each field that a panel or a measure needs, a measure of that name which counts the records that have it.
PanelSpec fieldsPanel(const Catalog& catalog);

}  // namespace logmill

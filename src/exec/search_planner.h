// Chooses a search that rules out, before they are parsed, records that cannot pass a filter.
#pragma once

#include <memory>

#include "exec/record_binder.h"
#include "format/multiline.h"
#include "format/record_search.h"
#include "format/schema.h"
#include "plan/plan.h"
#include "plan/scan_options.h"

namespace logmill {

struct PlannedSearch {
  std::unique_ptr<RecordSearch> search;  // Null if no search would be worth its cost.
  bool isOfFirstTest = false;            // True if the filter's first test would reject all that the search rules out.
};

// Every record that passes --extract and the filter is a candidate of the search. The binder and `multiline`, which may
// be null, must outlive it.
PlannedSearch planSearch(const FilterStage& filter, const ScanOptions& scan, const Schema& schema, RecordBinder& binder,
                         MultilineRules* multiline);

}  // namespace logmill

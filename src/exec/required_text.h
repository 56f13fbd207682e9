// Works out a text that a record must hold in order to pass a filter.
#pragma once

#include <optional>

#include "exec/binder.h"
#include "pattern/matcher.h"
#include "plan/plan.h"
#include "plan/scan_options.h"

namespace logmill {

struct RequiredText {
  Clause literals;
  bool isOfFirstTest = false;  // A record that lacks the text is filtered by the first test that it meets.
};

// Returns literals of which every record that passes --extract and the filter holds at least one, as a LiteralSearch
// finds them. Returns nothing if there are none, or only ones too short or too many to be worth a search.
std::optional<RequiredText> requiredTextOf(const FilterStage& filter, const ScanOptions& scan, Binder& binder);

}  // namespace logmill

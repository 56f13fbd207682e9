// Rules out JSON records by their level, without parsing them.
//
// A level has too many spellings to search for those that are wanted. So this looks for the member that holds it, and
// rules a record out only if that member plainly names another level. Every other record is a candidate.
#pragma once

#include <cstdint>
#include <memory>

#include "format/record_search.h"
#include "format/schema.h"

namespace logmill {

// `wanted` has a bit for each level that may pass. Each record that is ruled out is added to `ruledOut`, which must
// outlive the search. Returns null unless the records are JSON objects that have their level at the top.
std::unique_ptr<RecordSearch> searchForLevels(const Schema& schema, unsigned wanted, std::uint64_t& ruledOut);

}  // namespace logmill

#pragma once

#include <functional>

#include "query/query.h"
#include "scan/kernels.h"

namespace logmill {

// Calls `take` with the words of the rows' texts, up to a batch of them at a time.
// Without `needsOwners`, a word may be given any of the rows.
void forEachWords(const WordOptions& options, const Column& texts, Rows rows, bool needsOwners, Arena& scratch,
                  const std::function<void(const Words&)>& take);

}  // namespace logmill

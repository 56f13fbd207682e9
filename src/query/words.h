#pragma once

#include <functional>

#include "query/query.h"
#include "scan/kernels.h"

namespace logmill {

// Calls `take` with the words of the rows' texts, up to a batch of them at a time.
void forEachWords(const WordOptions& options, const Column& texts, Rows rows, Arena& scratch,
                  const std::function<void(const Words&)>& take);

}  // namespace logmill

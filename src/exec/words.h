// The words of a column of texts.
#pragma once

#include <cstdint>
#include <functional>

#include "base/arena.h"
#include "base/rows.h"
#include "query/parsed_query.h"
#include "simd/kernels.h"
#include "value/column.h"

namespace logmill {

enum class Owners : std::uint8_t {
  kExact,
  kAny,  // a word may be given any of the rows, which is faster
};

// Calls `take` with the words of the rows' texts, up to a batch of them at a time.
void forEachWords(const WordOptions& options, const Column& source, Rows rows, Owners owners, Arena& scratch,
                  const std::function<void(const Words&)>& take);

}  // namespace logmill

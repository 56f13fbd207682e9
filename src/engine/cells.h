#pragma once

#include <string>
#include <string_view>

#include "aggregate/functions.h"
#include "output/result.h"
#include "query/shape.h"

namespace logmill {

// The cell's text is the value itself, or lies in `room`.
Cell keyCell(std::string_view value, ValueType type, const Zone& zone, std::string& room);
Cell aggregateCell(const Value& value, const Zone& zone, std::string& room);

// The bucket that a key's value stands for. Throws DamagedBytes if it is none.
Instant bucketIn(std::string_view value);

}  // namespace logmill

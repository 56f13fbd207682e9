// Arithmetic functions. A missing operand gives a missing value, and a result that overflows is a bad value.
#pragma once

#include <optional>

#include "functions/transform.h"
#include "value/decimal.h"

namespace logmill {

// In addition and subtraction an operand may be a time: time - time is seconds, and time ± seconds is a time.
Transform addition();
Transform subtraction();

Transform multiplication();

// Division by 0 gives a missing value.
Transform division();

Transform rounding(int places);

Transform absoluteValue();

// Gives the lower edge of a number's bucket. With a width of 0, the edges are 0, and 1, 2 and 5 times any power of ten.
Transform bucketEdge(Decimal width);

// Returns the edge after `edge`, or nullopt on overflow. With a width of 0, only a positive edge has a next one.
std::optional<Decimal> nextBucketEdge(Decimal edge, Decimal width);

}  // namespace logmill

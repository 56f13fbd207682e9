// Functions that compute with numbers, or convert logged text to numbers and durations. In arithmetic, a missing
// operand gives a missing value, and a result that overflows is a bad value.
#pragma once

#include <optional>

#include "functions/transform.h"
#include "value/decimal.h"
#include "value/number.h"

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

// Implements int(). Anything but a whole number gives a bad value, and so does a missing value.
Transform toInteger(DecimalMark mark);

// Respells with a point each number that is written with a decimal comma, so that later stages can read it.
Transform withDecimalPoint(DecimalMark mark);

// Converts a logged duration, in units of ten to the `exponent` seconds, to seconds. A list gives its sum, and -1 is
// missing. A value that needs no arithmetic, or is not a duration, stays as the text that was logged.
Transform toSeconds(int exponent);

// Implements seconds(). It accepts a number, a duration such as 20ms or 1m 30s, or 1:02:03. Anything else is bad.
Transform durationInSeconds(DecimalMark mark, int exponent);

// Gives the sum of the stages of a request. A stage that never happened is logged as -1, and makes the sum missing.
Transform totalSeconds();

// Gives the seconds from the time in the first argument to the time in the second. The result is missing unless both
// can be parsed and one has a fraction, because whole seconds are too coarse for the duration of a request.
Transform secondsBetween();

// Gives seconds from the milliseconds in the first argument, or else from the microseconds in the second.
Transform millisOrMicros();

}  // namespace logmill

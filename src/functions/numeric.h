// Functions that convert logged text to numbers and durations.
#pragma once

#include "functions/transform.h"
#include "value/number.h"

namespace logmill {

// Implements int(). Anything but a whole number gives a bad value, and so does a missing value.
Transform toInteger(DecimalMark mark);

// Respells with a point each number that is written with a decimal comma, so that it can be read far from its file.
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

// Functions that make numbers of what was logged.
#pragma once

#include "functions/transform.h"
#include "value/number.h"

namespace logmill {

// Anything but a whole number is bad, and so is a missing value.
Transform toInteger(DecimalMark mark);

// A duration in seconds from one in units of ten to the `exponent` seconds. A list gives its sum, and -1 is missing.
// What needs no arithmetic, or is no duration, stays as it was logged.
Transform toSeconds(int exponent);

// The same for a user: a number, one with units such as 20ms or 1m 30s, or a clock's 1:02:03. Anything else is bad.
Transform durationInSeconds(DecimalMark mark, int exponent);

// The sum of the stages of a request. One that never came is logged as -1, and then the whole is missing.
Transform totalSeconds();

// From the time in the first argument to that in the second. It is missing unless both can be read, and
// one has a fraction: whole seconds say too little of how long a request took.
Transform secondsBetween();

// Seconds, from the milliseconds in the first argument or else the microseconds in the second.
Transform millisOrMicros();

// A missing size is 0.
Transform zeroIfMissing();

// A line that gives no count of repeats stands for one record.
Transform oneIfMissing();

}  // namespace logmill

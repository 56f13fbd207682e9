// Conditional functions, which choose one of their arguments or supply a default for a missing value.
#pragma once

#include "functions/transform.h"

namespace logmill {

// Implements if(): gives the second argument if the first is true, or else the third, or else a missing value. Here and
// in coalesce(), the choices must all have one type, or else be texts and numbers.
Transform choiceByCondition();

// Implements coalesce(): gives the first argument that is not missing.
Transform firstNotMissing();

// Like `firstNotMissing`, for arguments that are all texts and never bad.
Transform firstPresent();

// Replaces a missing value with 0, as for the size of a response.
Transform zeroIfMissing();

// Replaces a missing value with 1, because a line that gives no repeat count stands for one record.
Transform oneIfMissing();

}  // namespace logmill

// Finds the type of the exception in a stack trace, as Java, Python, .NET, Node, Ruby, PHP and Go print one.
#pragma once

#include <span>
#include <string_view>

#include "base/arena.h"
#include "functions/transform.h"

namespace logmill {

struct ExceptionTypes {
  std::string_view thrown{};  // The outermost exception. Empty if there is no stack trace.
  std::string_view cause{};   // The innermost one that the trace shows. Empty if it shows only one.
};

// The trace may be in the text's own lines, in a quoted string with escapes, or in a line with syslog's #012 for each
// line break. The text must be padded, and so are the results.
ExceptionTypes exceptionIn(std::string_view text, Arena& scratch);

// Returns the first exception in a row's texts. If there are several texts, the last holds a bare type and no trace.
ExceptionTypes exceptionIn(Columns texts, Row row, Arena& scratch);

// Implements the field `exception`. The first argument is the record's own field of that name, which is the result if
// the arguments hold no exception.
Transform exceptionType();

}  // namespace logmill

// Finds the type of the exception in a stack trace, as Java, Python, .NET, Node, Ruby, PHP and Go print one.
#pragma once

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

// Implements the field `exception`. The first argument is the record's own field of that name, which is the result if
// no argument holds a trace.
Transform exceptionType();

}  // namespace logmill

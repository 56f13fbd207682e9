#pragma once

#include <memory>
#include <string_view>

#include "format/layout.h"

namespace logmill {

// The layout that an nginx log_format or Apache LogFormat describes: the whole directive, its quoted strings, or
// just their text. Fields take the names of nginx's variables. A mistake is a usage error with a caret.
std::shared_ptr<const Layout> compileLogFormat(std::string_view pasted);

}  // namespace logmill

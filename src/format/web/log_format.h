// Compiles an nginx log_format or Apache LogFormat to a pattern for the lines that it describes.
#pragma once

#include <string>

#include "format/web/directive.h"

namespace logmill {

// Returns the pattern with its groups written as ({name}...), which is the form that LinePattern::ofFormat takes.
std::string patternOf(const Directive& directive);

}  // namespace logmill

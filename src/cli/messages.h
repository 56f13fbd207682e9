// Standard error. Text from a log must pass through `printable` before it comes here.
#pragma once

#include <string_view>

namespace logmill {

void sayNote(std::string_view text);
void sayWarning(std::string_view text);
void sayError(std::string_view text);

}  // namespace logmill

// Time zones that are given as a POSIX rule, as the variable TZ may be: CET-1CEST,M3.5.0,M10.5.0/3.
#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string_view>

namespace logmill {

// Returns nullopt if the text is not a POSIX rule.
std::optional<absl::TimeZone> zoneOfPosixRule(std::string_view rule);

}  // namespace logmill

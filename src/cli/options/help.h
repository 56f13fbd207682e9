// The texts of --help and --version, the man page and the completion scripts.
#pragma once

#include <string>
#include <string_view>

#include "cli/options/flags.h"

namespace logmill {

inline constexpr std::string_view kTagline = "fast, exact answers to questions about logs";

std::string generalHelp();
std::string commandHelp(const CommandInfo& info);
std::string versionText();

// Returns the option as the help shows it, such as "-g, --by LIST".
std::string synopsisOf(const Flag& flag);

// Returns the man page or a completion script. A `kind` that is not in kManualKinds is a usage error.
std::string generateManual(std::string_view kind);

}  // namespace logmill

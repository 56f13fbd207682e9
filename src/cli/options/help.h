// The texts of --help and --version, the man page and the completion scripts.
#pragma once

#include <string>
#include <string_view>

#include "cli/options/flags.h"

namespace logmill {

std::string generalHelp();
std::string commandHelp(const CommandInfo& info);
std::string versionText();

// Returns the man page or a completion script. A `kind` other than man, bash, zsh or fish is a usage error.
std::string generateManual(std::string_view kind);

}  // namespace logmill

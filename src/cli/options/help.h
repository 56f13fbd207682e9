// The texts of --help and --version, the man page and the completion scripts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/options/flags.h"

namespace logmill {

inline constexpr std::string_view kTagline = "fast, exact answers to questions about logs";

std::string generalHelp();
std::string commandHelp(const CommandInfo& info);
std::string versionText();

// Returns the man page or a completion script. A `kind` that is not in kManualKinds is a usage error.
std::string generateManual(std::string_view kind);

// One paragraph of the short guide to the query language, and the commands whose help shows it.
struct Topic {
  std::string_view title;
  std::string text;
  CommandSet commands;
};

std::vector<Topic> languageTopics();

}  // namespace logmill

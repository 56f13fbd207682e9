// The command line as typed, sorted into a command, options and operands.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options/flag_table.h"
#include "cli/options/flags.h"

namespace logmill {

struct Arguments {
  const CommandInfo* command = nullptr;
  bool wantsHelp = false;
  bool wantsVersion = false;
  std::map<std::string_view, std::vector<std::string>> options;  // Keyed by long name. A switch has no values.
  std::vector<std::string> operands;

  [[nodiscard]] bool has(const Flag& flag) const { return options.contains(flag.name); }
  [[nodiscard]] std::vector<std::string> all(const Flag& flag) const {
    return has(flag) ? options.at(flag.name) : std::vector<std::string>();
  }

  [[nodiscard]] bool has(FlagName name) const { return has(name.flag()); }
  [[nodiscard]] std::vector<std::string> all(FlagName name) const { return all(name.flag()); }
  // Returns the option's last value, which is empty only if the option was not given.
  [[nodiscard]] std::string text(FlagName name) const { return has(name) ? all(name).back() : ""; }

  // Returns `start`, and then each given option for which `isWanted` holds, as it could be typed.
  [[nodiscard]] std::vector<std::string> words(std::vector<std::string> start,
                                               const std::function<bool(const Flag&)>& isWanted) const;
};

// Each @FILE is replaced with the arguments in that file. An unknown command, an option that the command does not take,
// or an @FILE that cannot be read is a usage error.
Arguments parseArguments(int count, const char* const* words);

}  // namespace logmill

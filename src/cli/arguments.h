// The command line as typed, sorted into a command, options and operands.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/flags.h"

namespace logmill {

struct Arguments {
  const CommandInfo* command = nullptr;
  bool wantsHelp = false;
  bool wantsVersion = false;
  std::map<std::string_view, std::vector<std::string>> options;  // by long name; a switch has no values
  std::vector<std::string> operands;

  [[nodiscard]] bool has(std::string_view name) const { return options.contains(name); }
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
    return has(name) ? options.at(name) : std::vector<std::string>();
  }
  // Empty only if the option was not given.
  [[nodiscard]] std::string text(std::string_view name) const { return has(name) ? options.at(name).back() : ""; }
};

// Appends the option as it could be typed, if it was given.
void appendWords(const Arguments& arguments, const Flag& flag, std::vector<std::string>& words);

// An unknown command, or an option that the command does not take, is a usage error.
Arguments parseArguments(int count, const char* const* words);

}  // namespace logmill

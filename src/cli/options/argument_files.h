// Replaces each @FILE on the command line with the arguments in that file.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace logmill {

struct ExpandedWords {
  // The options with their values, each list in its order.
  std::vector<std::string> optionsOfFiles;
  std::vector<std::string> typedOptions;
  std::vector<std::string> operands;  // The command comes first.
};

// An option's value is never taken for @FILE, and neither is a word after `--`. A file that cannot be read or split
// into words is a usage error.
ExpandedWords expandArgumentFiles(std::span<const std::string> words);

}  // namespace logmill

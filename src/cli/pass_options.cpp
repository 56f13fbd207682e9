#include "cli/pass_options.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/stop_signal.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/inputs.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "input/paths.h"

namespace logmill {
namespace {

// The command and the options that decide its groups, for saying which query a stored result is from.
std::string describe(const Arguments& arguments) {
  constexpr auto kFurther =
      std::to_array<std::string_view>({"per", "pivot", "site", "regex", "extract", "columns", "encoding"});
  std::vector<std::string> words = {std::string(arguments.command->name)};
  for (const Flag& flag : kFlags) {
    if (flag.section <= FlagSection::kTime || std::ranges::count(kFurther, flag.name) > 0)
      appendWords(arguments, flag, words);
  }
  return join(words, " ");
}

void checkSuitsState(const Settings& settings, const ParsedQuery& question, const Listing& inputs) {
  if (question.movesWithPresent && !settings.isDelta && settings.command != Command::kClean) {
    failUsage(concat(
        "--since and --until need fixed times for running totals, since an age moves from run to run; give a date",
        settings.command == Command::kReport ? "" : ", or add --delta"));
  }
  for (const InputPath& file : inputs.files) {
    if (!file.isStream()) continue;
    failUsage(concat("--state needs files that it can read again, and ",
                     file.path == "-" ? "standard input" : printable(file.path), " is not one"));
  }
}

}  // namespace

PassOptions passOptionsOf(const Settings& settings, const Arguments& arguments, const ParsedQuery& question,
                          std::optional<FollowedFiles>& followed) {
  PassOptions options{.inputs = checkedInputs(settings),
                      .input = settings.input,
                      .budget = settings.budget,
                      .statePath = settings.statePath,
                      .description = describe(arguments),
                      .listFiles = [&settings] { return presentInputs(settings); },
                      .follows = settings.follows,
                      .startsFromEnd = settings.startsFromEnd};
  if (!settings.statePath.empty()) checkSuitsState(settings, question, options.inputs);
  if (!settings.follows) return options;
  catchStopSignals();
  options.listFiles = std::bind_front(&FollowedFiles::files, &followed.emplace(settings.paths, options.listFiles));
  return options;
}

}  // namespace logmill

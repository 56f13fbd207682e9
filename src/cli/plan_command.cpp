// --plan: what a driver needs to spread a command over machines, so that it need not know the options or the grammar.
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/text/text.h"
#include "cli/json.h"
#include "cli/options/arguments.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "cli/options/settings.h"
#include "commands/job.h"
#include "commands/presets.h"
#include "engine/input_file.h"
#include "input/option_files.h"
#include "output/escape.h"
#include "query/parsed_query.h"
#include "query/planner.h"
#include "value/calendar.h"

namespace logmill {
namespace {

using Words = std::vector<std::string>;

// `command`, and the options that were given and `belongs` holds for.
Words wordsFor(std::string_view command, const Arguments& arguments, const std::function<bool(const Flag&)>& belongs) {
  Words words = {std::string(command)};
  for (const Flag& flag : kFlags) {
    if (belongs(flag)) appendWords(arguments, flag, words);
  }
  return words;
}

// Returns the command that counts one piece. It fixes --now, so that an age means the same instant in every piece.
Words countWords(const Settings& settings, const Arguments& arguments) {
  Words words = wordsFor(arguments.command->name, arguments,
                         [](const Flag& flag) { return flag.section <= FlagSection::kInput && flag.name != "now"; });
  words.insert(words.end(), {"--now", Zone().format(settings.spec.now)});
  return words;
}

// Returns the command that finds where a file can be cut. It needs none of the query, which only affects whether a
// first row is the header.
Words inspectWords(const InputOptions& input, const Arguments& arguments) {
  Words words = wordsFor("inspect", arguments, [](const Flag& flag) {
    return flag.section == FlagSection::kInput || flag.name == "time-format";
  });
  if (!arguments.has("format") && input.format.format == "text") words.insert(words.end(), {"--format", "text"});
  return words;
}

// Returns the command that merges the pieces. It omits --per, which partial results store with the keys that it added.
Words mergeWords(const Arguments& arguments) {
  return wordsFor("merge", arguments, [](const Flag& flag) {
    return flag.commands.has(Command::kMerge) && flag.name != "per" && flag.name != "counters";
  });
}

std::string optionsJson(const Arguments& arguments) {
  std::vector<std::pair<std::string_view, std::string>> members;
  members.reserve(arguments.options.size());
  for (const auto& [name, values] : arguments.options) members.emplace_back(name, jsonTexts(values, exactJson));
  return jsonObject(members);
}

std::string filesJson(const Words& paths) {
  Words files;
  for (const std::string& path : std::set(paths.begin(), paths.end())) {
    files.push_back(jsonObject({{"path", exactJson(path)}, {"name", exactJson(nameOfCopy(path))}}));
  }
  return jsonArray(files);
}

}  // namespace

ExitCode runPlan(const Settings& settings, const Arguments& arguments) {
  for (const Flag& flag : kFlags) {
    const bool needsOneMachine = flag.section == FlagSection::kStored ||
                                 (flag.section == FlagSection::kDrivers && flag.name != "plan") ||
                                 flag.name == "rejects" || flag.name == "keep-going";
    if (needsOneMachine && arguments.has(flag))
      failUsage(concat("--", flag.name, " does not work when a command is spread over machines"));
  }
  const QueryCommand& command = *queryCommandNamed(arguments.command->name);
  const ParsedQuery query = parseQuery(settings.spec, settings.optionFiles);
  const PlannedQuery planned = planQuery(query, firstFittingPreset(command, query));
  const InputOptions input = inputOptionsFor(command, query, settings.job.input);
  File::standardOutput().write(jsonObject({{"command", exactJson(command.name)},
                                           {"paths", jsonTexts(arguments.operands, exactJson)},
                                           {"options", optionsJson(arguments)},
                                           {"files", filesJson(planned.filesRead)},
                                           {"count", jsonTexts(countWords(settings, arguments), exactJson)},
                                           {"inspect", jsonTexts(inspectWords(input, arguments), exactJson)},
                                           {"merge", jsonTexts(mergeWords(arguments), exactJson)}}) +
                               "\n");
  return ExitCode::kDone;
}

}  // namespace logmill

#include "cli/options/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/options/argument_files.h"
#include "query/hints.h"

namespace logmill {
namespace {

[[noreturn]] void failUnknownOption(std::string_view word, const CommandInfo* command) {
  std::vector<std::string> names;
  for (const Flag& flag : kFlags) {
    if (flag.section != FlagSection::kDrivers && (command == nullptr || flag.commands.has(command->command)))
      names.emplace_back(flag.name);
  }
  const std::string_view name = takeUntil(word, '=');
  std::string advice = hintFor(WordKind::kOption, name);
  if (advice.empty()) advice = suggestion(name.substr(name.starts_with("--") ? 2 : 1), names, "--");
  if (advice.empty() && command != nullptr && command->command == Command::kSearch)
    advice = "; a pattern that starts with - goes after --";
  failUsage(concat("unknown option ", quote(name), advice, "\n`logmill COMMAND --help` lists the options"));
}

const CommandInfo& commandNamed(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &CommandInfo::name);
  if (found != commands().end()) return *found;
  const std::vector<std::string> names = commandNames();
  failUsage(concat("unknown command ", quote(name), adviceFor(WordKind::kCommand, name, names),
                   "\nThe commands are: ", join(names, ", ")));
}

void takeOperands(const std::vector<std::string>& words, Arguments& arguments) {
  for (const std::string& word : words) {
    if (arguments.command != nullptr) {
      arguments.operands.push_back(word);
    } else if (word == "help") {
      arguments.wantsHelp = true;
    } else {
      arguments.command = &commandNamed(word);
    }
  }
}

void takeOption(const Flag& flag, std::vector<std::string> values, Arguments& arguments) {
  if (arguments.command != nullptr && !arguments.wantsHelp && !flag.commands.has(arguments.command->command)) {
    failUsage(concat(arguments.command->name, " does not take --", flag.name, "; it is for ",
                     join(commandNames(&flag.commands), ", ")));
  }
  if (flag.value.empty()) values.clear();
  // An empty value most likely comes from a shell variable that was never set.
  if (std::find(values.begin(), values.end(), "") != values.end()) failUsage(concat("--", flag.name, " is empty"));
  if (flag.mayRepeat() && arguments.has(flag)) {
    const std::vector<std::string> earlier = arguments.all(flag);
    values.insert(values.begin(), earlier.begin(), earlier.end());
  }
  if (flag.value == "LIST") values = {join(values, ",")};
  arguments.options[flag.name] = std::move(values);
}

// An option that takes one value replaces the value of an earlier call.
void takeOptions(std::vector<std::string> words, Arguments& arguments) {
  if (words.empty()) return;
  CLI::App app;
  app.allow_extras();
  app.set_help_flag();
  app.add_flag("-h,--help", arguments.wantsHelp);
  app.add_flag("-V,--version", arguments.wantsVersion);
  std::vector<const CLI::Option*> options;
  for (const Flag& flag : kFlags) {
    const std::string names = flag.spellings(",");
    options.push_back(flag.value.empty() ? app.add_flag(names)->disable_flag_override()
                                         : app.add_option(names)->type_name(std::string(flag.value))->take_all());
  }
  try {
    std::ranges::reverse(words);  // CLI11 takes the words from the end of the list.
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    failUsage(printable(error.what()));
  }
  for (const std::string& word : app.remaining()) failUnknownOption(word, arguments.command);
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i]->count() > 0) takeOption(kFlags[i], options[i]->results(), arguments);
  }
}

}  // namespace

std::vector<std::string> Arguments::words(std::vector<std::string> start,
                                          const std::function<bool(const Flag&)>& isWanted) const {
  for (const Flag& flag : kFlags) {
    if (!has(flag) || !isWanted(flag)) continue;
    const std::string name = flag.name == "where" ? "-w" : concat("--", flag.name);
    if (flag.value.empty()) start.push_back(name);
    for (const std::string& value : all(flag)) start.insert(start.end(), {name, value});
  }
  return start;
}

Arguments parseArguments(int count, const char* const* words) {
  const ExpandedWords expanded =
      expandArgumentFiles(std::vector<std::string>(words + std::min(count, 1), words + count));
  Arguments arguments;
  takeOperands(expanded.operands, arguments);
  takeOptions(expanded.optionsOfFiles, arguments);
  takeOptions(expanded.typedOptions, arguments);
  return arguments;
}

}  // namespace logmill

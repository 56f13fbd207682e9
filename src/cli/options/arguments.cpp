#include "cli/options/arguments.h"

#include <glob.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/option_files.h"
#include "query/hints.h"

namespace logmill {
namespace {

// Splits a text into words by the quoting rules of a POSIX shell, and expands their globs.
class WordSplitter {
 public:
  WordSplitter(std::string_view text, std::string_view path) : rest_(text), path_(path) {}

  std::vector<std::string> split() {
    while (!rest_.empty()) {
      const char next = take();
      if (isSpace(next)) {
        endWord();
      } else if (next == '#' && !isInWord_) {
        takeUntil(rest_, '\n');
      } else if (next == '~' && !isInWord_ && rest_.starts_with('/')) {
        failUsage(concat("@", printable(path_), ": ~ is not expanded in a file of arguments; write the whole path"));
      } else if (next == '\'' || next == '"') {
        addQuoted(next);
      } else if (next != '\\') {
        add(next, /*isQuoted=*/false);
      } else if (!rest_.empty() && !consume(rest_, "\n")) {
        add(take(), /*isQuoted=*/true);
      }
    }
    endWord();
    return std::move(words_);
  }

 private:
  char take() {
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  void add(char c, bool isQuoted) {
    isInWord_ = true;
    word_ += c;
    pattern_.append(isQuoted && c != '/' ? "\\" : "").push_back(c);
    isGlob_ |= !isQuoted && isAmong(c, "*?[");
  }

  void addQuoted(char quote) {
    const std::string_view start = rest_;
    for (isInWord_ = true; !consume(rest_, {&quote, 1});) {
      if (rest_.empty()) {
        failUsage(concat("@", printable(path_), ": the quote before ",
                         logmill::quote(start.substr(0, start.find('\n'))), " is not closed"));
      }
      if (quote == '"' && consume(rest_, "\\\n")) continue;
      if (quote == '"' && rest_.size() > 1 && rest_[0] == '\\' && isAmong(rest_[1], "\"\\$`")) take();
      add(take(), /*isQuoted=*/true);
    }
  }

  // As in a shell, a glob that matches nothing stays as it is. A file that it finds is never an option or an @FILE.
  void endWord() {
    glob_t found{};
    if (isGlob_ && glob(pattern_.c_str(), 0, nullptr, &found) == 0) {  // NOLINT(concurrency-mt-unsafe): one thread
      for (const char* path : std::span(found.gl_pathv, found.gl_pathc))
        words_.push_back(concat(path[0] != word_[0] && isAmong(path[0], "-@") ? "./" : "", path));
    } else if (isInWord_) {
      words_.push_back(word_);
    }
    globfree(&found);
    word_.clear();
    pattern_.clear();
    isInWord_ = isGlob_ = false;
  }

  std::string_view rest_;
  std::string_view path_;
  std::vector<std::string> words_;
  std::string word_;
  std::string pattern_;  // The word, with a backslash before each character that was quoted.
  bool isInWord_ = false;
  bool isGlob_ = false;
};

// Returns whether the next word is this option's value. In a run of letters, the first that takes a value ends the run.
bool takesNextWord(std::string_view option) {
  const auto takesValue = [](auto member, auto wanted) {
    return std::ranges::any_of(kFlags, [&](const Flag& flag) { return flag.*member == wanted && !flag.value.empty(); });
  };
  if (consume(option, "--")) return takesValue(&Flag::name, option);
  const auto* const last = std::ranges::find_if(option, [&](char letter) { return takesValue(&Flag::letter, letter); });
  return last == &option.back();
}

std::vector<std::string> wordsInFile(const std::string& path) {
  std::string text;
  try {
    text = join(OptionFiles().readLines(path), "\n");
  } catch (const Error& error) {
    failUsage(concat(error.what(),
                     "\n@FILE stands for the arguments in FILE; a log or a pattern that starts with @ goes after --"));
  }
  return WordSplitter(text, path).split();
}

struct ExpandedWords {
  // These two hold options with their values, in the order in which they were given.
  std::vector<std::string> optionsOfFiles;
  std::vector<std::string> typedOptions;
  std::vector<std::string> operands;  // The command comes first.
};

// Sorts the words into `expanded`, and replaces each @FILE with the words in that file. An option's value is never
// taken for @FILE, and neither is a word after `--`. `open` has the files that the words come from, the innermost last.
void expandInto(ExpandedWords& expanded, std::span<const std::string> words, std::vector<std::string>& open) {
  std::vector<std::string>& options = open.empty() ? expanded.typedOptions : expanded.optionsOfFiles;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") return void(expanded.operands.insert(expanded.operands.end(), word + 1, words.end()));
    if (word->size() > 1 && word->starts_with('-')) {
      options.push_back(*word);
      if (!takesNextWord(*word)) continue;
      if (word + 1 == words.end()) failUsage(concat(printable(*word), " needs a value"));
      options.push_back(*++word);
    } else if (word->size() > 1 && word->starts_with('@')) {
      const std::string path = word->substr(1);
      if (std::ranges::count(open, path) > 0) failUsage(concat(printable(*word), " names itself"));
      open.push_back(path);
      expandInto(expanded, wordsInFile(path), open);
      open.pop_back();
    } else {
      expanded.operands.push_back(*word);
    }
  }
}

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
  if (std::ranges::count(values, "") > 0) failUsage(concat("--", flag.name, " is empty"));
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
  ExpandedWords expanded;
  std::vector<std::string> openFiles;
  expandInto(expanded, std::vector<std::string>(words + std::min(count, 1), words + count), openFiles);
  Arguments arguments;
  takeOperands(expanded.operands, arguments);
  takeOptions(expanded.optionsOfFiles, arguments);
  takeOptions(expanded.typedOptions, arguments);
  return arguments;
}

}  // namespace logmill

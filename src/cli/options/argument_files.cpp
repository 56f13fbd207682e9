#include "cli/options/argument_files.h"

#include <glob.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/options/flag_table.h"
#include "input/option_files.h"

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

// `open` has the files that the words come from, the innermost last.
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

}  // namespace

ExpandedWords expandArgumentFiles(std::span<const std::string> words) {
  ExpandedWords expanded;
  std::vector<std::string> open;
  expandInto(expanded, words, open);
  return expanded;
}

}  // namespace logmill

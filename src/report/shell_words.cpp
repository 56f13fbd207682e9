#include "report/shell_words.h"

#include <glob.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::size_t kShortFileList = 60;
constexpr std::size_t kLongestWords = 1000;
constexpr std::size_t kLongestFiles = 8000;

bool needsNoQuotes(char c) { return isAlphanumeric(c) || isAmong(c, "_-+=.,:/@%"); }

std::string shellWord(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, needsNoQuotes)) return std::string(word);
  const bool plain = printable(word) == word;
  std::string quoted;
  for (const char c : word) {
    if (c == '\'') quoted += plain ? "'\\'" : "\\";
    if (c == '\\' && !plain) quoted += '\\';
    quoted += c;
  }
  return plain ? concat("'", quoted, "'") : concat("$'", printable(quoted), "'");
}

bool expandsTo(const std::string& pattern, std::span<const std::string> files) {
  glob_t found{};
  const bool same = glob(pattern.c_str(), 0, nullptr, &found) == 0 &&  // NOLINT(concurrency-mt-unsafe): one thread
                    std::equal(files.begin(), files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return same;
}

// Guesses the glob that the user typed: the files' common start and end around a star. Empty if it matches other files.
std::string patternFor(std::span<const std::string> files) {
  std::string_view start = files.front();
  for (const std::string& file : files) {
    while (!file.starts_with(start)) start.remove_suffix(1);
  }
  std::string_view end = std::string_view(files.front()).substr(start.size());
  for (const std::string_view file : files) {
    while (!file.substr(start.size()).ends_with(end)) end.remove_prefix(1);
  }
  std::vector<std::string> sorted(files.begin(), files.end());
  std::ranges::sort(sorted);
  if (!expandsTo(concat(start, "*", end), sorted)) return {};
  return concat(start.empty() ? "" : shellWord(start), "*", end.empty() ? "" : shellWord(end));
}

}  // namespace

std::string shellWords(std::span<const std::string> words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shellWord);
  return join(quoted, " ");
}

std::string shellFiles(std::span<const std::string> files) {
  std::vector<std::string> paths(files.begin(), files.end());
  for (std::string& path : paths) {
    if ((path.starts_with('-') && path != "-") || path.starts_with('@')) path.insert(0, "./");
  }
  std::string words = shellWords(paths);
  if (paths.size() > 1 && words.size() > kShortFileList) {
    if (std::string pattern = patternFor(paths); !pattern.empty()) words = std::move(pattern);
  }
  return words.size() <= kLongestFiles ? words : "FILE...";
}

std::string shellOptions(std::span<const std::string> options) {
  const std::string words = shellWords(options);
  return words.size() <= kLongestWords ? words : "OPTION...";
}

// In a quoted literal a backslash can escape only the quote, so a text with a backslash before a quote or at its end is
// matched by a regular expression.
std::string conditionFor(std::string_view field, std::string_view text) {
  if (isMissing(text)) return concat("not ", field);
  const bool hasBothQuotes = contains(text, "'") && contains(text, "\"");
  const bool isPlain = !text.ends_with('\\') && !contains(text, "\\'") && !contains(text, "\\\"");
  const char quote = contains(text, "\"") && !hasBothQuotes ? '\'' : '"';
  std::string literal;
  for (const char c : text) {
    if (!isPlain && c == '\\') {
      literal += "\\x5c";
    } else {
      literal.append(c == quote || (!isPlain && isAmong(c, ".^$|?*+()[]{}")) ? "\\" : "").push_back(c);
    }
  }
  return isPlain ? concat(field, "=", quote, literal, quote) : concat(field, "~", quote, "^", literal, "$", quote);
}

}  // namespace logmill

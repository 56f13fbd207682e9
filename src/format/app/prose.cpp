#include "format/app/prose.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/hash.h"
#include "base/text/text.h"

namespace logmill {
namespace {

// Returns the class of a word in lower case, if the word's spelling does not show it.
std::optional<WordClass> listedClassOf(std::string_view word) {
  static const TextMap<WordClass> kClasses = [] {
    TextMap<WordClass> classes;
    const auto add = [&](WordClass wordClass, std::string_view words) {
      while (!words.empty()) classes.emplace(takeUntil(words, ' '), wordClass);
    };
    add(WordClass::kFunction,
        "an and are as at be because been before but by cannot could did does for from has have in into is no not of "
        "on or since that the this to until was were when where while will with");
    add(WordClass::kVerb, "caught found got saw sent set threw took wrote");
    return classes;
  }();
  const auto found = kClasses.find(word);
  return found == kClasses.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

WordClass classOfWord(std::string_view word) {
  if (word.empty() || !std::ranges::all_of(word, isLetter)) return WordClass::kName;
  const std::string_view rest = word.substr(1);
  const bool isInCapitals = std::ranges::all_of(word, isCapital);
  if (!isInCapitals && !std::ranges::all_of(rest, isSmallLetter)) return WordClass::kName;

  std::array<char, 7> room{};
  std::ranges::transform(word.substr(0, room.size()), room.begin(), lowerAscii);
  const std::string_view small(room.data(), word.size() <= room.size() ? word.size() : 0);
  const std::optional<WordClass> listed = listedClassOf(small);
  if (word == "a" || listed == WordClass::kFunction) return WordClass::kFunction;
  if (isInCapitals) return WordClass::kCapitals;
  const bool isVerb = (word.size() > 5 && word.ends_with("ed")) || (isCapital(word[0]) && word.ends_with("ing")) ||
                      listed == WordClass::kVerb;
  return isVerb ? WordClass::kVerb : (isCapital(word[0]) ? WordClass::kCapitalised : WordClass::kSmall);
}

bool areSimilarRows(std::string_view first, std::string_view second) {
  const auto startsWithCapitals = [](std::string_view line) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if_not(line, isCapital) - line.begin());
    return size > 1 && size < line.size() && isSpace(line[size]);
  };
  const auto countWords = [](std::string_view line) {
    std::size_t words = 0;
    for (std::size_t at = 0; at < line.size(); ++at)
      words += !isSpace(line[at]) && (at == 0 || isSpace(line[at - 1])) ? 1 : 0;
    return words;
  };
  return startsWithCapitals(first) && startsWithCapitals(second) && countWords(first) == countWords(second);
}

}  // namespace logmill

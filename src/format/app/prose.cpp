#include "format/app/prose.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text/text.h"

namespace logmill {
namespace {

// Packs a word of up to eight letters, in lower case, into an integer.
constexpr std::uint64_t packedWord(std::string_view word) {
  std::uint64_t bits = 0;
  for (const char letter : word) bits = bits << 8 | static_cast<std::uint8_t>(letter | ' ');
  return bits;
}

// Returns the class of a word of letters, if the word's spelling does not show it.
std::optional<WordClass> listedClassOf(std::string_view word) {
  using Entry = std::pair<std::uint64_t, WordClass>;
  static constexpr auto kSlotOf = [](std::uint64_t bits) { return bits * 0x9e3779b97f4a7c15 >> 55; };
  static constexpr auto kClasses = [] {
    std::array<Entry, 512> classes{};
    const auto add = [&](WordClass wordClass, std::string_view words) {
      while (!words.empty()) {
        const std::uint64_t bits = packedWord(takeUntil(words, ' '));
        std::size_t slot = kSlotOf(bits);
        while (classes.at(slot).first != 0) ++slot;
        classes.at(slot) = {bits, wordClass};
      }
    };
    add(WordClass::kFunction,
        "an and are as at be because been before but by cannot could did does for from has have in into is no not of "
        "on or since that the this to until was were when where while will with");
    add(WordClass::kVerb, "caught found got saw sent set threw took wrote");
    return classes;
  }();
  if (word.size() > sizeof(std::uint64_t)) return std::nullopt;
  const std::uint64_t bits = packedWord(word);
  for (std::size_t slot = kSlotOf(bits); slot < kClasses.size() && kClasses[slot].first != 0; ++slot) {
    if (kClasses[slot].first == bits) return kClasses[slot].second;
  }
  return std::nullopt;
}

}  // namespace

WordClass classOfWord(std::string_view word) {
  const auto capitals = static_cast<std::size_t>(std::ranges::count_if(word, isCapital));
  const bool isInCapitals = capitals == word.size();
  if (word.empty() || (!isInCapitals && capitals > (isCapital(word[0]) ? 1 : 0)) ||
      !std::ranges::all_of(word, isLetter))
    return WordClass::kName;

  const std::optional<WordClass> listed = listedClassOf(word);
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

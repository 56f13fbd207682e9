// Tells the words of a sentence from the names and numbers in a line's header, which ends where a sentence begins.
#pragma once

#include <cstdint>
#include <string_view>

namespace logmill {

enum class WordClass : std::uint8_t {
  kName,         // Has digits, punctuation or inner capitals, as in worker-1, c.e.App and MainThread.
  kCapitals,     // KERNEL
  kCapitalised,  // Shop
  kSmall,        // shop
  kVerb,         // Such as "received", which is far more often a message's first word than a logger's name.
  kFunction,     // Such as "the" or "from", which only a sentence has.
};

WordClass classOfWord(std::string_view word);

// Whether the word names an exception, as "KeyError" does. "Error" alone is a level.
constexpr bool isExceptionName(std::string_view word) {
  return word.ends_with("Exception") || (word.ends_with("Error") && word != "Error");
}

// Whether both lines start with a word in capitals and have the same number of words, like "OK web3" and "WARNING
// web1".
bool areSimilarRows(std::string_view first, std::string_view second);

}  // namespace logmill

// Tells the words of a sentence from the names and numbers of a line's header, which ends where a sentence begins.
#pragma once

#include <cstdint>
#include <string_view>

namespace logmill {

enum class WordClass : std::uint8_t {
  kName,         // it has digits, punctuation or inner capitals, as in worker-1, c.e.App and MainThread
  kCapitals,     // KERNEL
  kCapitalised,  // Shop
  kSmall,        // shop
  kVerb,         // such as "received", which is far more often a message's first word than a logger's name
  kFunction,     // such as "the" or "from", which only a sentence has
};

WordClass classOfWord(std::string_view word);

// Whether both lines start with a word in capitals and have as many words, as "OK web3" and "WARNING web1" do.
bool areLikeRows(std::string_view first, std::string_view second);

}  // namespace logmill

// A mask is a log message in which each variable part is replaced with <*>. It depends on no other message, so it is
// the same however the input is split. A pattern is a mask in which further words may be <*>, to cover several masks.
//
// Stored results hold masks, and results from two releases may be merged, so a change to the rules splits patterns.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "functions/transform.h"

namespace logmill {

inline constexpr std::string_view kWildcard = "<*>";
// A group's key of type kPattern starts with this if it is a mask, since a log may have its own field named `pattern`.
inline constexpr std::string_view kMaskMark = "\xff*";

// In a mask, this stands before the type of the record's exception, and again before that of its root cause.
inline constexpr std::string_view kExceptionMark = "⇒";

// Returns the mask of the message's first line that is not blank. The message needs its padding.
std::string_view maskOf(std::string_view message, Arena& scratch);

// Gives the mask of the first argument, followed by the exception that `exceptionIn` finds in the arguments.
Transform masking();

// Merges into each wildcard of a mask or a pattern what belongs to its value: a comparison sign before it, and a unit
// or a short aside in brackets after it. Returns the new size, which is no greater.
std::size_t absorbUnits(std::span<char> mask);
inline void absorbUnits(std::string& mask) { mask.resize(absorbUnits(std::span(mask))); }

// Splits a mask or a pattern into words. Any word may be the wildcard.
class MaskWords {
 public:
  struct Word {
    std::string_view marks;  // The blanks and punctuation before the word.
    std::string_view text;   // Empty at the end of the mask.
    bool namesEvent;         // True for the first word that is neither a value nor in brackets, and for an exception.

    // Returns whether a pattern may put the wildcard here. It may not if the word tells events apart, as `opened` does.
    [[nodiscard]] bool mayVary() const;
  };

  explicit MaskWords(std::string_view mask) : rest_(mask) {}

  Word next();
  [[nodiscard]] bool hasNamedEvent() const { return hasNamedEvent_; }

 private:
  std::string_view rest_;
  bool hasNamedEvent_ = false;
  bool isInException_ = false;
};

// Returns whether the mask equals the pattern, apart from words that may vary where the pattern has the wildcard. A
// pattern that names no exception fits a mask with any.
bool fitsPattern(std::string_view mask, std::string_view pattern);

}  // namespace logmill

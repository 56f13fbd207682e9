// Masks and patterns, word by word.
#pragma once

#include <string_view>

namespace logmill {

// Splits a mask or a pattern into words. Any word may be the wildcard.
class MaskWords {
 public:
  struct Word {
    std::string_view marks;  // The blanks and punctuation before the word.
    std::string_view text;  // Empty at the end of the mask.
    bool namesEvent;  // True for the first word that is neither a value nor in brackets.

    // Returns whether a pattern may put the wildcard here. It may not if the word tells events apart, as `opened` does.
    [[nodiscard]] bool mayVary() const;
  };

  explicit MaskWords(std::string_view mask) : rest_(mask) {}

  Word next();
  [[nodiscard]] bool hasNamedEvent() const { return hasNamedEvent_; }

 private:
  std::string_view rest_;
  bool hasNamedEvent_ = false;
};

// Returns whether the mask equals the pattern, apart from words that may vary where the pattern has the wildcard.
bool fitsPattern(std::string_view mask, std::string_view pattern);

}  // namespace logmill

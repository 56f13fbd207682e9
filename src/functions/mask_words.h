// Masks and patterns, word by word.
#pragma once

#include <string_view>

namespace logmill {

// The words of a mask or a pattern, of which any may be the wildcard.
class MaskWords {
 public:
  struct Word {
    std::string_view marks;  // before it
    std::string_view text;   // empty for the last
    bool namesEvent;         // as the first plain one is the likeliest to; a value or a name in brackets is not plain

    // Whether a pattern may have the wildcard in its place. Not if it tells events apart, as `opened` and `down` do.
    [[nodiscard]] bool mayVary() const;
  };

  explicit MaskWords(std::string_view mask) : rest_(mask) {}

  Word next();
  [[nodiscard]] bool hasNamedEvent() const { return hasNamedEvent_; }

 private:
  std::string_view rest_;
  bool hasNamedEvent_ = false;
};

// Whether they are the same, but for words that may vary where the pattern has the wildcard.
bool fitsPattern(std::string_view mask, std::string_view pattern);

}  // namespace logmill

// The one set of names that every web format answers to.
#pragma once

#include <span>
#include <string_view>

#include "format/layout.h"

namespace logmill {

// A word of the vocabulary, and a field of the format that holds it.
struct Alias {
  std::string_view word;
  std::string_view field;
  std::optional<int> secondsExponent{};  // for a duration
};

// nginx's variables, which Apache's directives are translated to and many JSON logs borrow.
std::span<const Alias> nginxAliases();

// Puts the vocabulary in front of the layout's fields. Each word takes the first of its aliases that the layout
// has, else the field of its own name, else what other words give. `stem` and `args` may stand in for `url`.
void addWebVocabulary(Layout& layout, std::span<const Alias> aliases);

// For formats whose names are the user's: adds the vocabulary if the names are nginx's.
void addVocabularyIfNginx(Layout& layout);

// Proxies log a status or timer that never came as -1 or 000, which this makes missing.
std::string_view unlessUnanswered(std::string_view value);

// A duration in seconds from one in units of ten to the `exponent` seconds. A list gives its sum, and -1 is missing.
Transform toSeconds(int exponent);

}  // namespace logmill

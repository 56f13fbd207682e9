// Maps the fields of each web format to the web vocabulary, the one set of names that works in all of them.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "format/schema.h"
#include "functions/catalog.h"

namespace logmill {

// Maps a word of the vocabulary to a format's own fields. If `word` is not in the vocabulary, the alias defines a field
// of that name, or gives the unit of one.
struct Alias {
  std::string_view word;
  std::string_view fields;               // One field name, or several separated by spaces.
  std::optional<int> secondsExponent{};  // The unit of a duration, as a power of ten.
  std::optional<Function> through{};     // Applied to all the fields. Without it, the first with a value is used.
  bool isNormalized = false;             // The values are already in the form that the word requires.
};

// Returns the aliases for nginx's variables. Apache's directives are translated to these, and many JSON logs use them.
std::span<const Alias> nginxAliases();

// Puts the vocabulary in front of the schema's fields. Each word takes the first of its aliases that the schema has, or
// else the field of its own name, or else is derived from other words. `stem` and `args` together may provide `url`.
Schema withWebVocabulary(const Schema& schema, std::span<const Alias> aliases);

// Adds the vocabulary if the schema has nginx's names. This is for formats in which the user chooses the names.
Schema withVocabularyIfNginx(Schema schema);

}  // namespace logmill

// Helpers for UTF-8. They accept any bytes: invalid UTF-8 is never an error here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace logmill {

// Converts to lower case by Unicode's rules. Bytes that are not valid UTF-8 stay as they are.
std::string lowerCase(std::string_view text);

// One decoded character. A byte that starts no valid character has size 1 and a negative code.
struct Character {
  std::int32_t code;
  std::size_t size;
};
Character firstCharacter(std::string_view text);
bool isUtf8(std::string_view text);
void appendUtf8(std::string& out, std::int32_t code);

// Returns the character that a UTF-16 surrogate pair stands for.
constexpr std::int32_t joinSurrogates(std::int32_t high, std::int32_t low) {
  return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

// Returns whether the text is valid UTF-8 and not all ASCII, so that another encoding could spell it differently.
bool isNonAsciiUtf8(std::string_view text);

// Calls visit(code, bytes) for each character of the text.
template <typename Visit>
void forEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    visit(character.code, text.substr(0, character.size));
    text.remove_prefix(character.size);
  }
}

}  // namespace logmill

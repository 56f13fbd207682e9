// Text for people to read: arbitrary bytes made safe for a terminal, readable numbers, and parts of error messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace logmill {

// Returns `text` with each byte that is not valid UTF-8 written as \xNN.
std::string validUtf8(std::string_view text);

// Returns whether the character is a control character, or changes the direction of text.
bool steersTerminal(std::int32_t code);

// Returns `text` made safe for a terminal: invalid UTF-8 and unsafe characters are escaped.
std::string printable(std::string_view text);

// Returns the number of terminal columns that a printable text takes up.
std::size_t displayWidth(std::string_view text);

// Cuts a printable text to at most `width` columns. A text that is cut ends in an ellipsis.
std::string fitWidth(std::string_view text, std::size_t width);

// Returns `text` in single quotes, made printable and cut to a length that suits a message.
std::string quote(std::string_view text);

// Returns two indented lines: the text around `offset`, and a caret under the byte at that offset.
std::string pointAt(std::string_view text, std::size_t offset);

}  // namespace logmill

// Text for people to read: arbitrary bytes made safe for a terminal, readable numbers, and parts of error messages.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// Returns `text` with each byte that is not valid UTF-8 written as \xNN.
std::string validUtf8(std::string_view text);

// Returns whether the character is a control character, or changes the direction of text.
bool isUnsafeForTerminal(std::int32_t code);

// Returns `text` made safe for a terminal: invalid UTF-8 and unsafe characters are escaped.
std::string printable(std::string_view text);

// Returns the number of terminal columns that a printable text takes up.
std::size_t displayWidth(std::string_view text);

// Cuts a printable text to at most `width` columns. A text that is cut ends in an ellipsis.
std::string fitWidth(std::string_view text, std::size_t width);

// Like `fitWidth`, but it cuts the middle out of the text, and keeps `endWidth` columns of its end.
std::string fitWidthKeepingEnd(std::string_view text, std::size_t width, std::size_t endWidth);

// Returns `text` in single quotes, made printable and cut to a length that suits a message.
std::string quote(std::string_view text);

// Returns two indented lines: the text around `offset`, and a caret under the byte at that offset.
std::string pointAt(std::string_view text, std::size_t offset);

// Adds thousands separators, so that 1234567.5 becomes 1,234,567.5.
std::string withThousands(std::string_view number);
inline std::string withThousands(std::uint64_t number) { return withThousands(std::to_string(number)); }

// Returns a count with its noun, such as "1 file" or "1,200 files".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(withThousands(count), " ", noun, count == 1 ? "" : "s");
}

// Formats a size in decimal units, so that 1234567 becomes 1.23 MB.
std::string readableSize(double bytes);

// Returns "; did you mean 'x'?" for the candidate of which `name` is the nearest misspelling or a whole part, as
// `agent` is of `user_agent`. Returns an empty string if there is none.
std::string suggestion(std::string_view name, std::span<const std::string> candidates, std::string_view prefix = "");

}  // namespace logmill

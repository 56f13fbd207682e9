// Decodes the escape sequences that logs are written with. A malformed sequence stays as it is.
#pragma once

#include <string>
#include <string_view>

namespace logmill {

// Decodes \xHH, \uHHHH, C escapes such as \n, and a backslash before a quote, a slash or a backslash.
std::string unescaped(std::string_view text);

// Decodes a separator as a user types it: like `unescaped`, and also with the octal \OOO that Hive uses.
std::string unescapedSeparator(std::string_view text);

// Removes a string in double quotes from the start of `text`, and returns what stands between the quotes, with its
// escapes. A string that is not closed runs to the end.
std::string_view takeQuoted(std::string_view& text);

// Decodes %HH.
std::string percentDecoded(std::string_view text);

// Decodes %HH, and + as a space.
std::string urlDecoded(std::string_view text);

}  // namespace logmill

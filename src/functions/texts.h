// General functions of text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "functions/transform.h"

namespace logmill {

std::string_view lowerCased(std::string_view text, Arena& scratch);

// Gives the text with its backslash escapes decoded, or a missing value if it has none.
Transform unescapedIfEscaped();

// Applies `decode` to the texts that contain one of the bytes in `marks`, and passes the others through.
Transform decodeWith(std::string (*decode)(std::string_view), std::string_view marks);

// Implements replace(). An invalid pattern or replacement is a usage error.
Transform replaceMatches(const std::string& pattern, const std::string& replacement);

// Decodes %HH and +, and converts the bytes from `encoding` to UTF-8. Bytes that are invalid in it give a bad value.
Transform urlDecodeFrom(const std::string& encoding);

// Gives the length in characters, not bytes.
Transform textLength();

// Splits the text at `separator`, and gives the piece at `position`, which counts from 1, or back from -1.
Transform pieceAt(const std::string& separator, int position);

// Gives at most `length` characters from `position` on, which counts from 1, or back from -1.
Transform substring(int position, int length);

// Joins the texts of all arguments. A missing one counts as empty, unless `isLiteral` marks it, as a typed "-" is.
Transform concatenation(const std::vector<int>& isLiteral);

// Gives a hash of the text, as a number that is the same in every release.
Transform stableHash();

Transform withPrefix(const std::string& prefix);

// Decodes a JSON array of bytes, which is how journald writes an unprintable message. Other values stay as they are.
Transform bytesAsText();

// The two joins take several arguments, none of which may be bad.
Transform joinWithSpaces();
// Joins a date and a time of day. A time that already has its own date stays as it is.
Transform joinDateAndClock();

}  // namespace logmill

// CSV's quoting, as in RFC 4180. A quote is special only at the start of a cell; elsewhere it is an ordinary byte.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "format/file_format.h"
#include "format/framer.h"
#include "format/parser.h"

namespace logmill {

// The delimiters that detection tries.
inline constexpr std::string_view kCsvDelimiters = ";|,";

// Returns the value of an unquoted cell.
std::string_view withoutOuterSpaces(std::string_view cell);

// Returns the offset of the first quote that is not doubled, or kNotFound.
std::size_t closingQuote(std::string_view text);

// Returns the value of a quoted cell, given the text between its quotes.
std::string_view undoubled(std::string_view text, Arena& scratch);

// Fills `cells` with the record's unquoted values.
std::optional<Mismatch> splitCsv(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                 Arena& scratch);

// Returns a framer that finds the records that span lines. An opening quote joins no lines if it is not closed properly
// within kMaxLineBytes, or if its cell would take in ten whole rows of a table of `width` columns (0 if unknown). The
// quote's own line is then malformed, and the lines after it are records again.
std::unique_ptr<Framer> makeCsvFramer(char delimiter, std::size_t width);

}  // namespace logmill

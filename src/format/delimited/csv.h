// Quoted cells, by RFC 4180. A quote opens a cell only at its start; anywhere else it is a byte.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "format/file_format.h"
#include "format/parser.h"

namespace logmill {

// Those that are detected.
inline constexpr std::string_view kCsvDelimiters = ";|,";

std::string_view skipSpaces(std::string_view text);

// The value of a cell that has no quotes.
std::string_view withoutOuterSpaces(std::string_view cell);

// The first quote that is not doubled.
std::size_t closingQuote(std::string_view text);

// The value of what stands between a cell's quotes.
std::string_view undoubled(std::string_view text, Arena& scratch);

// Fills `cells` with the record's values, their quoting undone.
std::optional<Mismatch> splitCsv(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                 Arena& scratch);

}  // namespace logmill

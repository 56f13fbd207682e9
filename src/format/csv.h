// Quoted cells, by RFC 4180. A quote opens a cell only at its start; anywhere else it is a byte.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "format/columns.h"
#include "format/format.h"

namespace logmill {

// Fills `cells` with the record's values, their quoting undone.
std::optional<Mismatch> splitCsv(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                 Arena& scratch);

// Finds the records that span lines. A quote that is not closed properly, or within the limit on a line, joins
// nothing: its own line is then malformed, and the lines after it are records again.
std::unique_ptr<Framer> makeCsvFramer(char delimiter);

}  // namespace logmill

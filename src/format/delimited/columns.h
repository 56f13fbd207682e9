// Splits lines into columns, and recognises the lines of a table that are not rows.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "base/text/text.h"
#include "format/file_format.h"
#include "format/parser.h"
#include "simd/kernels.h"

namespace logmill {

// Splits a record without the kernels, for samples and unusual lines. `cells` may point into `scratch`.
std::optional<Mismatch> splitCells(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                   Arena& scratch);

// Returns the words of a line, after joining those that have only a single blank between them.
std::vector<std::string_view> joinedAtNarrowGaps(std::span<const std::string_view> words);

// Returns true for a line such as ---+---, which psql, mysql and Markdown draw between rows delimited by |.
inline bool isRuler(std::string_view line, Dialect dialect) {
  return dialect.delimiter == '|' && line.find_first_not_of("-+=:| ") == kNotFound && contains(line, "--");
}

// Returns true if a line of a table is a comment. A value may start with # too, as #ff0000, #general and "# of users"
// do. So the # must stand alone or before a space or another #, or the line must have fewer cells than `width`.
constexpr bool isComment(std::string_view line, std::size_t cells, std::size_t width) {
  if (!line.starts_with('#')) return false;
  return cells < width || line.size() == 1 || line[1] == '#' || (line[1] == ' ' && !line.starts_with("# of "));
}

// Returns the names in a line such as "#Fields: a,b", or Zeek's "#fields" and a tab, and nullopt for any other line.
constexpr std::optional<std::string_view> namesInFieldsLine(std::string_view line) {
  constexpr std::string_view kLabel = "#fields";
  if (!equalIgnoringCase(line.substr(0, kLabel.size()), kLabel) || line.size() == kLabel.size()) return std::nullopt;
  if (!isAmong(line[kLabel.size()], ": \t,;|")) return std::nullopt;
  return trim(line.substr(kLabel.size() + 1));
}

// Returns the parser of a table. It skips any later line that equals the header, as in concatenated files.
std::unique_ptr<Parser> makeColumnParser(const FileFormat& fileFormat, const ParseRequest& request);

// Returns a parser that takes the words of any line as its columns, as awk does.
std::unique_ptr<Parser> makeWordParser(const ParseRequest& request);

// Converts a parse request to the form that the kernels take.
ColumnRequest columnRequestOf(const ParseRequest& request);

// Stores the requested cells of a row, or gives the row the verdict kTooManyFields or kTooFewFields.
void pickCells(const ColumnRequest& request, std::span<const std::string_view> cells, Batch& batch, Row row);

}  // namespace logmill

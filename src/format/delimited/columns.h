// Lines that are cut into columns.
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

// The slow way, for samples and unusual lines. `cells` may point into `scratch`.
std::optional<Mismatch> splitCells(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                   Arena& scratch);

// The words of a line, with those that have a single blank between them as one.
std::vector<std::string_view> joinedAtNarrowGaps(std::span<const std::string_view> words);

// Whether the line is only drawn between rows, as psql, mysql and Markdown do where | parts the columns.
inline bool isRuler(std::string_view line, Dialect dialect) {
  return dialect.delimiter == '|' && line.find_first_not_of("-+=:| ") == kNotFound && contains(line, "--");
}

// Of a table. A later line that equals its header is skipped, as when files have been joined.
std::unique_ptr<Parser> makeColumnParser(const FileFormat& fileFormat, const ParseRequest& request);

// Takes the words of any line as its columns, as awk does.
std::unique_ptr<Parser> makeWordParser(const ParseRequest& request);

// The request as the kernels take it.
ColumnRequest columnRequestOf(const ParseRequest& request);

// Gives a row the cells that were asked for, or kTooManyFields or kTooFewFields.
void pickCells(const ColumnRequest& request, std::span<const std::string_view> cells, Batch& batch, Row row);

}  // namespace logmill

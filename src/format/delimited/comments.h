// The lines among a table's rows that start with #.
#pragma once

#include <optional>
#include <string_view>

#include "base/text/text.h"

namespace logmill {

// A value may start with # too, as #ff0000 and #general do, and so may the title "# of users". So a line is a comment
// only if a space follows its #, or if it has fewer cells than the table's `width`.
constexpr bool isComment(std::string_view line, std::size_t cells, std::size_t width) {
  if (!line.starts_with('#')) return false;
  return cells < width || line.size() == 1 || line[1] == '#' || (line[1] == ' ' && !line.starts_with("# of "));
}

// What follows the label of a line such as "#Fields: a,b", or Zeek's "#fields" and a tab. Nothing for any other line.
constexpr std::optional<std::string_view> namesInFieldsLine(std::string_view line) {
  constexpr std::string_view kLabel = "#fields";
  if (!equalIgnoringCase(line.substr(0, kLabel.size()), kLabel) || line.size() == kLabel.size()) return std::nullopt;
  if (!isAmong(line[kLabel.size()], ": \t,;|")) return std::nullopt;
  return trim(line.substr(kLabel.size() + 1));
}

}  // namespace logmill

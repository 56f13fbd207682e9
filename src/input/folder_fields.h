// Reads fields from a path that is laid out like a Hive or Spark partition: dt=2024-03-01/part-00000.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace logmill {

// Returns the NAME of each folder in `path` that has the form NAME=VALUE, outermost first.
std::vector<std::string> folderNamesIn(std::string_view path);

// Returns the VALUE of the innermost folder with that name, still escaped. Hive's null placeholder becomes empty.
std::string_view folderValueIn(std::string_view path, std::string_view name);

}  // namespace logmill

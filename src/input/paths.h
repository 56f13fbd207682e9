// Finds the input files, and reads the fields that their paths hold.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>
#include <vector>

namespace logmill {

struct InputPath {
  std::string path;  // `-` is standard input.
  struct stat status {};
  std::string alias{};  // The file's name in messages and fields, if that is not the path that opens it.

  [[nodiscard]] const std::string& name() const { return alias.empty() ? path : alias; }
  // Whether the input cannot be read twice, as with a pipe.
  [[nodiscard]] bool isStream() const { return path == "-" || !S_ISREG(status.st_mode); }
};

struct Listing {
  std::vector<InputPath> files;
  std::vector<std::string> problems;  // A message for each name that cannot be read.
};

// Returns the files that the arguments name. A directory gives the regular files under it in name order. Each file
// comes once, however often it is named or linked. Names that start with `.` are left out, as are those with `_` and a
// letter, which Hadoop writes.
Listing listInputs(const std::vector<std::string>& arguments);

// Returns the regular files in the folder of `path` whose names start with `nameStart`. Their paths start as `path`
// does.
std::vector<InputPath> filesBeside(const std::string& path, std::string_view nameStart = "");

// Returns the NAME of each folder in `path` that has the form NAME=VALUE, outermost first. Hive and Spark lay out their
// partitions like this: dt=2024-03-01/part-00000.
std::vector<std::string> folderNamesIn(std::string_view path);

// Returns the VALUE of the innermost folder with that name, still escaped. Hive's null placeholder becomes empty.
std::string_view folderValueIn(std::string_view path, std::string_view name);

}  // namespace logmill

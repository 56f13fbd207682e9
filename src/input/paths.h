#pragma once

#include <sys/stat.h>

#include <string>
#include <vector>

namespace logmill {

struct InputPath {
  std::string path;  // `-` is standard input
  struct stat status {};
};

struct Listing {
  std::vector<InputPath> files;
  std::vector<std::string> problems;  // a message for each name that cannot be read
};

// The files that the arguments stand for. A directory gives the regular files under it in name order, without
// names that start with `.` or `_`, and each only once however it is linked.
Listing listInputs(const std::vector<std::string>& arguments);

// The lines of a small file that an option names, such as a list of stop words. It may be stored in any way that a
// log may. Blank lines are left out.
std::vector<std::string> readLines(const std::string& path);

}  // namespace logmill

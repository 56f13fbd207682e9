// Infers from their paths which files belong to the same log's rotation.
//
// Every tool names a rotated file after its live log. It adds something to the end of the name, as in access.log.1 and
// access.log.old, or puts a number before the extension, as in access-2024-03-01.log. So a file belongs with the live
// log whose name it extends in that way, whatever was added.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace logmill {

// Returns the folder with its last slash, or nothing for a bare file name.
constexpr std::string_view folderOf(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }
constexpr std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Returns the file names of which this one could be a rotation, shortest first.
std::vector<std::string> liveNamesOf(std::string_view fileName);

// A file's family is the path of its live log. A file that is no rotation of any known path is a live log itself.
class LogFamilies {
 public:
  // Only a path that `isEstablished` takes in rotations from folders that are not under its own, because the logs of
  // several servers often have the same name.
  void add(std::string_view path, bool isEstablished);

  [[nodiscard]] bool contains(std::string_view path) const { return paths_.contains(path); }
  [[nodiscard]] std::string familyOf(std::string_view path) const;

 private:
  TextSet paths_;
  TextMap<TextSet> establishedByName_;
  TextSet extendedPaths_;  // The paths to which a known one adds something after the extension.
  TextSet numberedNames_;  // The file names to which a known one adds a number there.
};

// Returns the runs of digits in the file's name.
std::vector<std::string_view> numbersIn(std::string_view path);

// For two files of one family, returns whether they hold the same period: the numbers in one name start the other's.
bool isSameGeneration(std::string_view path, std::string_view other);

// For two files of one family, returns whether a rotation could turn `earlier` into the rotated file `later`. It adds
// numbers or raises the last one, and never changes a date.
bool mayRotateTo(std::string_view earlier, std::string_view later);

}  // namespace logmill

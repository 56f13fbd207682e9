// Finds on disk the logs that have checkpoints but are not among a run's inputs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "input/paths.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/log_file.h"

namespace logmill {

class LogLocator {
 public:
  struct Location {
    std::string path;
    bool isInPlace = false;  // The log is still under the same name.
    bool hasMore = false;    // The file has more text than was read.
  };

  // Both arguments must outlive the locator.
  LogLocator(const std::vector<InputPath>& inputs, const LogFile::Options& options)
      : inputs_(inputs), options_(options) {}

  // Looks in the log's own folder for its inode, or for a rotation of its name.
  const std::optional<Location>& find(const Checkpoint& checkpoint);

 private:
  // The files of a folder that are not inputs.
  struct Folder {
    std::vector<InputPath> files;
    std::multimap<std::uint64_t, std::size_t> byInode;
    std::multimap<std::string, std::size_t> byFamily;
  };

  std::optional<Location> search(const Checkpoint& checkpoint);
  const Folder& folderOf(const std::string& path);
  [[nodiscard]] std::optional<Location> check(const InputPath& file, const Checkpoint& checkpoint) const;

  const std::vector<InputPath>& inputs_;
  const LogFile::Options& options_;
  std::set<std::pair<dev_t, ino_t>> inputFiles_;
  std::map<std::string, Folder> folders_;
  std::map<const Checkpoint*, std::optional<Location>> known_;
};

}  // namespace logmill
